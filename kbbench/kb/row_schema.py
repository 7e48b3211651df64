"""A table's typed rows, checked against a user's JSON Schema."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kbbench.errors import ConfigError
from kbbench.model.table import TypedTable
from kbbench.yaml_file import read_yaml


class RowSchema:
    """The schema of one row or, if its type is `array`, of all of a table's rows."""

    def __init__(self, schema: Mapping[str, Any] | str | Path) -> None:
        from jsonschema import Draft202012Validator, SchemaError, validators
        from referencing import Registry

        self._origin = "The schema" if isinstance(schema, Mapping) else str(schema)
        content = dict(schema) if isinstance(schema, Mapping) else _read(Path(schema))
        validator = validators.validator_for(content, default=Draft202012Validator)
        try:
            validator.check_schema(content)
        except SchemaError as error:
            raise ConfigError(f"{self._origin} is not a JSON Schema: {error.json_path}: {error.message}.") from None
        # With a registry of its own, it fetches no `$ref` from the network.
        self._validator = validator(content, registry=Registry(), format_checker=validator.FORMAT_CHECKER)
        self._is_of_all = content.get("type") == "array"

    def violations(self, table: TypedTable) -> list[str]:
        """Rows are counted from 1, below the header."""
        from referencing.exceptions import Unresolvable

        instances = [((), list(table.rows))] if self._is_of_all else [((i,), row) for i, row in enumerate(table.rows)]
        try:
            errors = [((*at, *e.path), e.message) for at, each in instances for e in self._validator.iter_errors(each)]
        except Unresolvable as error:
            raise ConfigError(f"{self._origin} refers to {error.ref}, which is not part of it.") from None
        return [_place(path) + message for path, message in errors]


def _place(path: tuple[Any, ...]) -> str:
    return f"row {path[0] + 1}{''.join(f', column {name!r}' for name in path[1:2])}: " if path else ""


def _refuse(constant: str) -> None:
    """Python would take NaN as a bound, which every value then passes."""
    raise ValueError(f"{constant} is not a number")


def _read(path: Path) -> dict[str, Any]:
    if path.suffix.lower() in (".yaml", ".yml"):
        return read_yaml(path)
    try:
        content = json.loads(path.read_bytes(), parse_constant=_refuse)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path} is not JSON in UTF-8: {error}.") from None
    if not isinstance(content, dict):
        raise ConfigError(f"{path} is not a JSON Schema: expected an object.")
    return content
