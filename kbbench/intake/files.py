"""JSONL and YAML files as records that know their line, and the reading that every format shares."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from kbbench.errors import KbbenchError

MAX_BYTES = 256 << 20
"""Far above a gold set of a million questions' labels; a larger file is some other file."""


class Row(NamedTuple):
    """One question, piece of evidence or document, as its file has it."""

    line: int
    values: Any


def read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise KbbenchError(f"{path} is not a file.")
    if path.stat().st_size > MAX_BYTES:
        raise KbbenchError(f"{path} is over the limit of {MAX_BYTES >> 20} MB. Split the set.")
    return path.read_bytes()


def read_text(path: Path) -> str:
    data = read_bytes(path)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise KbbenchError(f"{path}, line {line}: not UTF-8. Save it as UTF-8 (in Excel, 'CSV UTF-8').") from None


def json_lines(records: list[Any]) -> bytes:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def read_json(path: Path) -> Iterator[Row]:
    """One value after another, however they are laid out; the items of a list count as values."""
    source = read_text(path)
    decoder = json.JSONDecoder(object_pairs_hook=_distinct, parse_constant=lambda _: None)
    start, end, line = 0, 0, 1
    while following := _VALUE.search(source, end):
        line += source.count("\n", start, following.start())
        start = following.start()
        try:
            value, end = decoder.raw_decode(source, start)
        except json.JSONDecodeError as error:
            raise KbbenchError(f"{path}, line {error.lineno}, column {error.colno}: not JSON: {error.msg}.") from None
        except (ValueError, RecursionError) as error:
            raise KbbenchError(f"{path}, line {line}: {error}") from None
        yield from (Row(line, item) for item in (value if isinstance(value, list) else [value]))


_VALUE = re.compile(r"[^\s\ufeff]")


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if key in record:
            raise ValueError(f"the key '{key}' is given twice. Remove one.")
        record[key] = value
    return record


class _Mapping(dict[str, Any]):
    line = 1


class _AsTyped(yaml.SafeLoader):
    """Keeps scalars as they were typed, where YAML would make the answer `no` false and the id `010` eight."""

    def mapping(self, node: yaml.MappingNode) -> _Mapping:
        _distinct([(str(key.value), None) for key, _ in node.value if isinstance(key, yaml.ScalarNode)])
        mapping = _Mapping((str(key), value) for key, value in self.construct_mapping(node, deep=True).items())
        mapping.line = node.start_mark.line + 1
        return mapping


_AsTyped.add_constructor("tag:yaml.org,2002:map", _AsTyped.mapping)
for _tag in ("bool", "int", "float", "timestamp", "value"):
    _AsTyped.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _, node: node.value)


def read_yaml_rows(path: Path) -> Iterator[Row]:
    """Each YAML document, or each item of its list, which may stand under the key `questions`."""
    try:
        for content in yaml.load_all(read_text(path), _AsTyped):
            if isinstance(content, dict):
                lists = (v for key, v in content.items() if key.casefold() == "questions" and isinstance(v, list))
                content = next(lists, [content])
            items = content if isinstance(content, list) else [content]
            yield from (Row(getattr(item, "line", 1), item) for item in items if item is not None)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise KbbenchError(f"{path} is not valid YAML: {cause}") from None
