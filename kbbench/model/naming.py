"""What a document is called, as words."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

from pydantic import JsonValue

from kbbench.model.formats import format_of


def name_words(document: str) -> str:
    """`hr/TravelPolicy_2024.pdf` as `hr TravelPolicy 2024`."""
    name = document.rpartition(".")[0] if format_of(document) else document
    return " ".join(re.split(r"[\s_/]+", unquote(name.split("://")[-1]))).strip()


def metadata_words(metadata: Mapping[str, JsonValue]) -> str:
    values = (metadata[key] for key in sorted(metadata))
    flat = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return ", ".join(str(item) for item in flat if item is not None and not isinstance(item, bool | dict))
