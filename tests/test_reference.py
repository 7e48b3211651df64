import json
import subprocess
import sys

import jsonschema
import pytest

from kbbench.resources import shipped
from kbbench.stage import PACKAGES, stages
from kbbench.yaml_file import read_yaml

CONFIGS = shipped("configs")


@pytest.mark.parametrize(
    ("option", "path"),
    [("--markdown", CONFIGS.parent / "docs" / "stages.md"), ("--schema", CONFIGS / "pipeline.schema.json")],
)
def test_the_generated_files_are_current(option, path):
    # Another process, since tests define stages of their own in this one.
    generated = subprocess.check_output([sys.executable, "-m", "kbbench", "stages", option], text=True)
    assert path.read_text() == generated, "Run `make docs`."


def test_the_schema_accepts_the_shipped_pipelines_and_refuses_a_misspelt_option():
    schema = json.loads((CONFIGS / "pipeline.schema.json").read_text())
    for path in (CONFIGS / "pipelines").glob("*.yaml"):
        jsonschema.validate(read_yaml(path), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"parser": "pypdf", "chunker": {"use": "fixed", "sise": 9}}, schema)


@pytest.mark.parametrize("kind", PACKAGES)
def test_every_stage_and_option_is_described(kind):
    for stage in stages(kind).values():
        if stage.__module__.startswith("kbbench."):
            assert stage.__doc__, stage
            assert not [name for name, field in stage.model_fields.items() if not field.description], stage


@pytest.mark.parametrize("path", sorted(shipped("notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_has_one_parameters_cell_and_no_stored_outputs(path):
    cells = json.loads(path.read_bytes())["cells"]
    assert sum("parameters" in cell["metadata"].get("tags", ()) for cell in cells) == 1
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)
