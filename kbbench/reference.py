"""The stage reference and the JSON schema of a pipeline, both made from the stage classes."""

import inspect
import json
from collections.abc import Iterator
from typing import Any

from pydantic.json_schema import models_json_schema

from kbbench.pipeline import DEFAULT_STAGES, OPTIONAL_SLOTS, SLOTS
from kbbench.stage import PACKAGES, Stage, stages


def pipeline_schema() -> dict[str, Any]:
    """For an editor to complete and check a pipeline's YAML."""
    kinds = {slot: list(stages(slot).values()) for slot in SLOTS}
    references, schema = models_json_schema([(stage, "validation") for kind in kinds.values() for stage in kind])
    slots = {}
    for slot, kind in kinds.items():
        choices: list[dict[str, Any]] = [{"enum": [stage.name for stage in kind]}]
        for stage in kind:
            reference = references[stage, "validation"]
            definition = schema["$defs"][reference["$ref"].rpartition("/")[2]]
            definition["properties"] = {"use": {"const": stage.name}, **definition["properties"]}
            definition["required"] = ["use", *definition.get("required", [])]
            choices.append(reference)
        slots[slot] = {"anyOf": choices + [{"type": "null"}] * (slot in OPTIONAL_SLOTS)}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "kbbench pipeline",
        "type": "object",
        "properties": slots,
        "required": [slot for slot in SLOTS if slot not in (*DEFAULT_STAGES, *OPTIONAL_SLOTS)],
        "additionalProperties": False,
        **schema,
    }


def stage_reference() -> str:
    """Every stage and option, as Markdown."""
    lines = [
        "# Stages",
        "",
        "Written by `make docs` from the stage classes. A stage is `{use: NAME, OPTION: VALUE}`.",
        "",
    ]
    for kind in PACKAGES:
        lines += [f"## {kind}", ""]
        for stage in stages(kind).values():
            lines += _stage_lines(stage)
    return "\n".join(lines).rstrip()


def _stage_lines(stage: type[Stage]) -> Iterator[str]:
    yield from (f"### `{stage.name}`", "", inspect.cleandoc(stage.__doc__ or ""), "")
    if stage.extra:
        yield from (f"Needs the extra `{stage.extra}`.", "")
    schema = stage.model_json_schema()
    if schema["properties"]:
        yield from ("| Option | Default | Meaning |", "|---|---|---|")
        for name, option in schema["properties"].items():
            default = "required" if name in schema.get("required", []) else f"`{json.dumps(option.get('default'))}`"
            meaning = " ".join(option.get("description", "").split())
            if choices := option.get("enum") or option.get("items", {}).get("enum"):
                meaning += f" From {', '.join(f'`{choice}`' for choice in choices)}."
            yield f"| `{name}` | {default} | {meaning.strip()} |"
        yield ""
