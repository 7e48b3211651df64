"""The stage base and its registry. Defining a stage's class is all it takes to use it from YAML."""

import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib import import_module, metadata
from types import CodeType
from typing import Any, ClassVar, Self

from pydantic import SerializerFunctionWrapHandler, model_serializer

from kbbench.code_hash import code_hash
from kbbench.errors import ConfigError, MissingExtraError, install_extra, suggest
from kbbench.model.value import Value, digest
from kbbench.validation import validated

ENTRY_POINT_GROUP = "kbbench.stages"
PACKAGES = {
    "source": "sources",
    "parser": "parsers",
    "structure": "structure",
    "chunker": "chunkers",
    "embedder": "embedders",
    "index": "indexes",
    "retriever": "retrievers",
    "reranker": "rerankers",
    "hydrator": "hydrators",
    "answerer": "answerers",
    "runner": "runners",
}
_registry: dict[str, dict[str, type["Stage"]]] = {kind: {} for kind in PACKAGES}


class Stage(Value):
    """One slot's implementation: fields are its options and methods its behaviour.

    Each kind has a base class that sets `kind`; a subclass that sets `name` is registered.
    """

    kind: ClassVar[str]
    name: ClassVar[str]
    revision: ClassVar[int] = 1
    """Raise it when output changes for a reason that the class's own code does not show."""
    libraries: ClassVar[tuple[str, ...]] = ()
    """The distributions whose versions decide the output."""
    extra: ClassVar[str | None] = None
    """The extra that installs those libraries, if the plain install does not."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        super().__pydantic_init_subclass__(**kwargs)
        if "name" in vars(cls):
            _registry[cls.kind][cls.name] = cls

    @classmethod
    def build(cls, spec: object) -> Self:
        """The stage of this kind that `{use: name, option: value}`, or a bare name, stands for."""
        if isinstance(spec, cls):
            return spec
        options = {"use": spec} if isinstance(spec, str) else spec
        choices = stages(cls.kind)
        if not isinstance(options, Mapping) or not isinstance(name := options.get("use"), str):
            raise ConfigError(f"{cls.kind}: expected {{use: NAME, ...}} with NAME one of {', '.join(choices)}.")
        if name not in choices:
            raise ConfigError(f"{cls.kind}.use: there is no {cls.kind} '{name}'. {suggest(name, choices)}")
        stage = validated(choices[name], {key: value for key, value in options.items() if key != "use"}, cls.kind)
        assert isinstance(stage, cls)
        return stage

    @model_serializer(mode="wrap")
    def _with_name(self, handler: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {"use": self.name, **handler(self)}

    def versions(self) -> dict[str, str]:
        """The installed version of each library, or an error with the command that installs it."""
        try:
            return {library: _version(library) for library in self.libraries}
        except metadata.PackageNotFoundError as error:
            remedy = install_extra(self.extra) if self.extra else f"Run pip install {error.name}."
            raise MissingExtraError(f"The {self.kind} '{self.name}' needs {error.name}. {remedy}") from None

    def fingerprint(self) -> str:
        """Changes whenever the output might: with an option, a library or the stage's code."""
        return digest(self.kind, self.revision, self.model_dump(mode="json"), self.versions(), _code(type(self)))


def stages(kind: str) -> dict[str, type[Stage]]:
    """Every stage of one kind, by name: built in, from installed packages, and defined in this process."""
    if kind not in PACKAGES:
        raise ConfigError(f"There is no kind of stage '{kind}'. {suggest(kind, PACKAGES)}")
    _import_built_in(kind)
    _import_plugins()
    return dict(sorted(_registry[kind].items()))


_version = cache(metadata.version)


@cache
def _import_built_in(kind: str) -> None:
    package = import_module(f"kbbench.{PACKAGES[kind]}")
    for module in pkgutil.iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")


@cache
def _import_plugins() -> None:
    for entry_point in metadata.entry_points(group=ENTRY_POINT_GROUP):
        entry_point.load()


@cache
def _code(stage: type[Stage]) -> str:
    """A hash of the stage's code, so that editing a stage in a notebook never serves its old output."""
    owners = stage.__mro__[: stage.__mro__.index(Stage)]
    built_in = [owner.__module__ for owner in owners if owner.__module__.startswith("kbbench.")]
    members = (member for owner in owners if owner.__module__ not in built_in for member in vars(owner).values())
    methods = (getattr(member, "__func__", member) for member in members)
    return digest(code_hash(*built_in), repr([_behaviour(m.__code__) for m in methods if hasattr(m, "__code__")]))


def _behaviour(value: object) -> object:
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, [_behaviour(constant) for constant in value.co_consts]
    # A set's order differs from one process to the next.
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value
