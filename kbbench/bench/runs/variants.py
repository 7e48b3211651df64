"""The variants that an experiment's YAML stands for."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import Field

from kbbench.bench.scoring.metrics import TOP
from kbbench.errors import ConfigError
from kbbench.model.remote import KeyVariable
from kbbench.model.value import Value
from kbbench.pipeline import Pipeline
from kbbench.validation import validated

MAX_VARIANTS = 1000
MAX_NAME = 120
_UNSAFE = re.compile(r"[^\w.=+-]+")


class External(Value):
    """A retriever that kbbench did not build: give `python` or `url`."""

    python: Callable[..., Iterable[Any]] | str | None = None
    """`module:function`, from the experiment's folder or an installed package; in Python, the function itself."""
    url: str | None = Field(None, pattern=r"^https?://[^@/]+(/|$)")
    key_variable: KeyVariable | None = None
    """The environment variable that holds the endpoint's bearer token."""
    timeout: float = Field(30, gt=0)
    k: int = Field(TOP, ge=1)
    """How many of its passages reach the generator in production."""

    def function(self) -> Callable[..., Iterable[Any]]:
        if self.url:
            from kbbench.bench.runs.http_retriever import HttpRetriever

            return HttpRetriever(self.url, self.key_variable, self.timeout)
        if callable(self.python):
            return self.python
        module, _, name = str(self.python).partition(":")
        function: Callable[..., Iterable[Any]] | None = getattr(load_module(module), name, None)
        if not callable(function):
            raise ConfigError(f"python: '{self.python}' is not a function. Write it as module:function.")
        return function


class Family(Value):
    """One pipeline, changed in one way or in every combination of several."""

    pipeline: str | dict[str, Any]
    """A pipeline's file, or its slots."""
    set: dict[str, Any] = Field(default_factory=dict)
    """Values at dotted paths, as `--set` takes them."""
    grid: dict[str, list[Any] | dict[str, Any]] = Field(default_factory=dict)
    """For each dotted path, a list of values, or values by the names that they are to go by."""


Variant = Pipeline | External


def load_module(name: str) -> object:
    try:
        return import_module(name)
    except Exception as error:  # The user's own code runs.
        raise ConfigError(f"the module '{name}' could not be imported: {type(error).__name__}: {error}") from None


def expand(specs: Mapping[str, Any], folder: Path) -> dict[str, Variant]:
    """Every variant by name, each of them valid."""
    variants: dict[str, Variant] = {}
    for family, spec in specs.items():
        try:
            for name, variant in _members(family, spec, folder):
                # A name is also a folder's, on file systems that ignore case too.
                if _UNSAFE.search(name) or not name[:1].isalnum() or len(name) > MAX_NAME:
                    raise ConfigError(f"'{name}' is not a name of up to {MAX_NAME} letters, digits and . _ - = +")
                if name.casefold() in map(str.casefold, variants):
                    raise ConfigError(f"two variants would be named '{name}'. Give them or the grid's values names.")
                variants[name] = variant
        except ConfigError as error:
            raise ConfigError(f"variants.{family}: {error}") from None
    return variants


def overridden(name: str, variant: Variant, overrides: Mapping[str, Any]) -> Variant:
    if isinstance(variant, External) or not overrides:
        return variant
    return variant.with_overrides(_layered(overrides), origin=f"the variant {name}")


def _members(name: str, spec: Any, folder: Path) -> Iterator[tuple[str, Variant]]:
    if callable(spec):
        spec = {"python": spec}
    elif isinstance(spec, str | Path | Pipeline):
        spec = {"pipeline": spec.model_dump(mode="json") if isinstance(spec, Pipeline) else str(spec)}
    if not isinstance(spec, Mapping) or sum(bool(spec.get(key)) for key in ("pipeline", "python", "url")) != 1:
        raise ConfigError("expected a pipeline's file, or exactly one of the keys pipeline, python and url.")
    family = validated(Family, spec) if spec.get("pipeline") else validated(External, spec)
    if isinstance(family, External):
        yield name, family
        return
    if isinstance(family.pipeline, str):
        pipeline = Pipeline.load(folder / Path(family.pipeline).expanduser())
    else:
        pipeline = Pipeline.from_mapping(family.pipeline)
    axes = [_axis(path, values) for path, values in family.grid.items()]
    if (size := math.prod(map(len, axes))) > MAX_VARIANTS:
        raise ConfigError(f"grid: it has {size:,} combinations, over the limit of {MAX_VARIANTS:,}.")
    for point in product(*axes):
        member = "_".join([name, *(label for label, _ in point)])
        chosen = {path: value for path, (_, value) in zip(family.grid, point, strict=True)}
        yield member, pipeline.with_overrides(_layered(family.set, chosen), origin=member)


def _layered(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """One set of overrides, ordered so that later layers win, and a layer's stages come before their options."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for path in sorted(layer, key=lambda path: path.count(".")):
            merged.pop(path, None)
            merged[path] = layer[path]
    return merged


def _axis(path: str, values: list[Any] | dict[str, Any]) -> list[tuple[str, Any]]:
    if not values:
        raise ConfigError(f"grid.{path}: it has no values.")
    if isinstance(values, dict):
        if "use" in values:
            raise ConfigError(f"grid.{path}: expected a list of stages, or stages by name, but this is one stage.")
        return list(values.items())
    option = path.rpartition(".")[2]
    return [(_label(v) if isinstance(v, str | dict) else f"{option}={_label(v)}", v) for v in values]


def _label(value: Any) -> str:
    if isinstance(value, dict | list):
        return "-".join(map(_label, value.values() if isinstance(value, dict) else value))
    return _UNSAFE.sub("-", value.rpartition("/")[2] if isinstance(value, str) else str(value).lower())
