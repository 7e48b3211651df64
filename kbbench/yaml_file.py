"""Reading users' YAML, with errors that say where."""

from pathlib import Path
from typing import Any

import yaml

from kbbench.errors import ConfigError


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which PyYAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def load_yaml(text: str | bytes, origin: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ConfigError(f"{origin}{line}: not valid YAML: {error.problem}.") from None
    except yaml.YAMLError as error:
        raise ConfigError(f"{origin}: not valid YAML; save it as UTF-8 text ({error}).") from None
    except (RecursionError, ValueError) as error:
        raise ConfigError(f"{origin}: not valid YAML: {error}.") from None


def read_yaml(path: str | Path) -> dict[str, Any]:
    """A file of keys and values."""
    try:
        content = load_yaml(Path(path).read_bytes(), str(path))
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}.") from None
    if not isinstance(content, dict):
        raise ConfigError(f"{path}: expected lines of `key: value`.")
    return content
