import ast
from pathlib import Path

import kbbench
from kbbench import code_hash, stage
from kbbench.structure.sections import Sections

PACKAGE = Path(kbbench.__file__).parent


def reached(module):
    return {path.relative_to(PACKAGE).as_posix() for path in code_hash.reached([module])}


def test_lazy_imports_and_other_packages_count_and_unrelated_stages_do_not():
    layout = reached("kbbench.parsers.layout.parser")
    assert {"parsers/layout/ocr.py", "parsers/layout/tables/__init__.py", "page_images.py", "pdf_file.py"} <= layout
    assert "parsers/docling.py" not in layout
    assert {"answerers/wording.py", "text/sentences.py"} <= reached("kbbench.bench.answers.scoring")


def test_an_edit_to_a_module_of_another_package_changes_a_stages_fingerprint(monkeypatch):
    before, read = Sections().fingerprint(), Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b"#" * (path.name == "squashing.py"))
    monkeypatch.setattr(stage, "code_hash", code_hash.code_hash.__wrapped__)
    monkeypatch.setattr(stage, "_code", stage._code.__wrapped__)
    assert Sections().fingerprint() != before


def test_kbbench_imports_itself_only_in_the_form_that_is_searched_for():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            assert not (isinstance(node, ast.ImportFrom) and node.level), path
            assert not (isinstance(node, ast.Import) and any(n.name.startswith("kbbench") for n in node.names)), path
