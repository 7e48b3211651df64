"""Options checked against their class, with errors that name the key."""

from typing import TypeVar

from pydantic import ValidationError

from kbbench.errors import ConfigError, suggest
from kbbench.model.value import Value

Options = TypeVar("Options", bound=Value)


def validated(model: type[Options], given: object, prefix: str = "") -> Options:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise ConfigError(_explain(error, model, prefix)) from None


def _explain(error: ValidationError, model: type[Value], prefix: str) -> str:
    """A validation error as one line for each key, with the nearest valid name for an unknown one."""
    lines = []
    for problem in error.errors():
        key = ".".join(str(part) for part in (prefix, *problem["loc"]) if part != "")
        if problem["type"] == "extra_forbidden":
            valid = _options_at(model, problem["loc"][:-1])
            lines.append(f"{key}: unknown option. {suggest(str(problem['loc'][-1]), valid)}")
        else:
            lines.append(f"{key}: {problem['msg'].removeprefix('Value error, ')}".removeprefix(": "))
    return "\n".join(lines)


def _options_at(model: type[Value], path: tuple[int | str, ...]) -> list[str]:
    for step in path:
        if field := model.model_fields.get(str(step)):
            types = (field.annotation, *getattr(field.annotation, "__args__", ()))
            model = next((each for each in types if isinstance(each, type) and issubclass(each, Value)), model)
    return list(model.model_fields)
