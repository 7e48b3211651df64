import json
import subprocess
import sys

import jsonschema
import pytest

from kbbench.resources import shipped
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
