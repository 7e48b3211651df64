import json

import pytest

from tests.support.bases import PAY, PUMP, run, write
from tests.support.endpoint import serve


@pytest.fixture
def folders(tmp_path):
    write(tmp_path / "docs" / "pump.md", PUMP)
    write(tmp_path / "hr" / "pay.md", PAY)
    return tmp_path / "kb", tmp_path / "docs", tmp_path / "hr"


def printed(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def documents(*arguments):
    return {passage["document"] for passage in printed("search", *arguments)["passages"]}


def test_sync_prints_its_counts_and_exits_1_if_a_document_failed(folders, empty_cache):
    kb, docs, _ = folders
    (docs / "empty.pdf").touch()
    assert "Dry run: 2 added" in run("sync", kb, docs, "--dry-run").stdout
    result = run("sync", kb, docs, "--json")
    expected = {"added": 1, "changed": 0, "unchanged": 0, "removed": 0, "failed": 1, "embedded": 2}
    assert expected.items() <= json.loads(result.stdout).items()
    assert (result.exit_code, len(json.loads(result.stdout)["root"])) == (1, 64)
    assert "empty.pdf: the file is empty" in result.stderr


def test_only_public_widens_access(folders):
    kb, _, hr = folders
    run("sync", kb, hr, "--access", "hr, board")
    for options in (["--access", ""], ["--access", " , "], ["--access", "hr", "--public"]):
        assert run("sync", kb, hr, *options).exit_code == 2
    run("sync", kb, hr)
    assert (documents(kb, "bonus"), documents(kb, "bonus", "--roles", "staff,board")) == (set(), {"pay.md"})
    run("sync", kb, hr, "--public")
    assert documents(kb, "bonus") == {"pay.md"}


def test_search_filters_and_prints_text_that_cannot_steer_a_terminal(folders):
    kb, docs, hr = folders
    (docs / "log.txt").write_text("The pump log says \x1b]0;title\x07 nothing.")
    run("sync", kb, docs, hr)
    assert documents(kb, "pump", "--filter", "type=text") == {"log.txt"}
    assert documents(kb, "pump", "--filter", "document=pay.md", "--filter", "document=log.txt") == {"pay.md", "log.txt"}
    assert documents(kb, "pump", "--filter", "version>1") == set()
    assert len(printed("search", kb, "pump", "-k", 1)["passages"]) == 1
    shown = run("search", kb, "pump pressure").stdout
    assert shown.startswith("[1] pump.md: Handbook > Pressure\n")
    assert "\x1b" not in shown


def test_ask_cites_or_says_that_it_found_nothing(folders, tmp_path):
    kb, docs, _ = folders
    with serve(lambda prompt: "The pump housing withstands sixteen bar [1].") as server:
        settings = {
            "parser": "layout",
            "chunker": "recursive",
            "answerer": {"use": "endpoint", "endpoint": server.options()},
        }
        (pipeline := tmp_path / "pipeline.yaml").write_text(json.dumps(settings))
        run("sync", kb, docs, "--pipeline", pipeline)
        assert run("ask", kb, "What pressure?").stdout.startswith(
            "The pump housing withstands sixteen bar [1].\n\n[1] pump.md"
        )
        assert not printed("ask", kb, "What pressure?", "--filter", "type=pdf")["answered"]


def test_the_upkeep_commands(folders):
    kb, docs, hr = folders
    run("sync", kb, docs)
    run("sync", kb, hr, "--access", "hr", "--prefix", "hr/")
    assert run("sources", kb).stdout.splitlines()[2].split() == [str(hr), "1", "hr", "hr/"]
    assert [each["id"] for each in printed("documents", kb)["documents"]] == ["pump.md"]
    assert run("history", kb, "hr/pay.md", "--roles", "hr").stdout.split()[-1] == "added"
    assert run("duplicates", kb).stdout == "No duplicates.\n"
    run("relocate", kb, hr, moved := hr.rename(hr.with_name("people")))
    assert "removed: 1" in run("forget", kb, moved).stdout
    assert printed("gc", kb)["originals"] == 1
    assert run("verify", kb).exit_code == 0
    next(kb.glob("originals/*")).unlink()
    assert run("verify", kb).exit_code == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["sync", "new", "missing"], "no folder or file"),
        (["search", "new", "pump"], "no knowledge base"),
        (["gc", "new"], "no knowledge base"),
        (["mcp", "new"], "no knowledge base"),
        (["search", "kb", " "], "empty"),
        (["search", "kb", "pump", "--filter", "year"], "KEY=VALUE"),
        (["search", "kb", "pump", "--filter", "tpye=pdf"], "Did you mean 'type'"),
        (["history", "kb", "absent.md"], "no document"),
    ],
)
def test_bad_input_exits_2_with_its_cause(folders, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    run("sync", "kb", "docs")
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert not (tmp_path / "new").exists()
