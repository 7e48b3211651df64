"""The errors that kbbench raises on purpose. Each message names the cause and, where there is one, the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class KbbenchError(Exception):
    """Something the user can put right. The CLI prints it with no traceback and exits 2."""


class ConfigError(KbbenchError):
    """A pipeline, experiment or option is not valid."""


class MissingExtraError(KbbenchError):
    """An optional dependency is not installed."""


class ParseError(KbbenchError):
    """One file could not be read. The other files go on."""


class SourceError(KbbenchError):
    """A source could not be listed, or one of its documents could not be fetched."""


class NotFoundError(KbbenchError):
    """The thing asked for does not exist or the caller may not see it; the two are never told apart."""


def install_extra(extra: str) -> str:
    """The sentence that tells how to get an optional dependency."""
    return f"Run pip install '.[{extra}]' in kbbench's folder."


def suggest(name: str, choices: Iterable[str]) -> str:
    """A sentence that points from a wrong name to the nearest valid one, and lists them all."""
    valid = sorted(choices)
    if not valid:
        return "There are none to choose from."
    nearest = get_close_matches(name.casefold(), valid, n=1, cutoff=0.4)
    return (f"Did you mean '{nearest[0]}'? " if nearest else "") + f"Valid: {', '.join(valid)}."
