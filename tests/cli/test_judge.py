import json

import pytest
from click.testing import CliRunner

from kbbench.cli import main
from tests.support.answers import POLICY, ragas_model
from tests.support.endpoint import serve, status

ROW = {"id": "a", "question": "What is the meal allowance abroad?", "answer": "$75 a day", "contexts": [POLICY]}


def judge(tmp_path, rows, *options):
    path = tmp_path / "answers.jsonl"
    path.write_text("".join(json.dumps(row) + "\r\n" for row in rows), encoding="utf-8-sig")
    return CliRunner().invoke(main, ["judge", str(path), *options])


def test_it_prints_a_line_for_each_answer(tmp_path):
    rows = [ROW, ROW | {"id": 7, "answer": "$95"}, ROW | {"id": "c", "answer": "I don't know."}]
    result = judge(tmp_path, rows, "--json")
    right, wrong, refused = map(json.loads, result.stdout.splitlines())
    assert (right["id"], wrong["id"], refused["answered"]) == ("a", 7, False)
    assert right["faithfulness"] > 0.5 > wrong["faithfulness"]
    assert f"Faithfulness {(right['faithfulness'] + wrong['faithfulness']) / 3:.2f}" in result.stderr


def test_it_shows_what_is_unsupported(tmp_path):
    assert "95 is not in the context" in judge(tmp_path, [ROW | {"answer": "$95"}]).stdout


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([ROW, {"id": "b", "question": "Why?", "answer": "So."}], [], "line 2: there is no contexts"),
        ([ROW, ROW], [], "line 2: the id 'a' is used twice"),
        ([ROW | {"answer": ["a"]}], [], "line 1: expected one value"),
        ([], [], "holds no answers"),
        ([ROW], ["--model", "m"], "endpoint.url"),
    ],
)
def test_bad_input_is_named_before_anything_is_judged(tmp_path, rows, options, message):
    result = judge(tmp_path, rows, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_an_endpoints_failure_loses_no_other_answer(tmp_path, empty_cache):
    pytest.importorskip("ragas", reason="needs the ragas extra")
    with serve(ragas_model) as server:
        server.script(status(400))
        result = judge(tmp_path, [ROW, ROW | {"id": "b"}], "--url", server.url, "--model", "m", "--json")
    failed, scored = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, failed["faithfulness"], scored["faithfulness"]) == (1, 0, 1)
    assert "HTTP 400" in failed["error"]
