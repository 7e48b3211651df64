"""`kbbench mcp` as a real client meets it."""

import asyncio
import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

import kbbench
from kbbench.agent.tools import Tools
from tests.support.bases import report_pdf, run
from tests.support.gold_sets import STRUCTURAL, write_set

TOOLS = {"search_documents", "get_chunk", "get_section", "get_pages", "get_table", "get_figure", "find_exact", "cite"}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A benchmark's run, and a base that serves the pipeline which it wrote."""
    folder = tmp_path_factory.mktemp("served")
    (write_set(folder / "set") / "docs" / "report.pdf").write_bytes(report_pdf())
    kbbench.Experiment.load({"dataset": folder / "set", "variants": {"best": STRUCTURAL}}).run(folder / "run")
    dataset = kbbench.Dataset.load(folder / "set")
    base = kbbench.KnowledgeBase(folder / "kb", kbbench.Pipeline.load(folder / "run/best/pipeline.yaml"))
    base.sync(dataset.sources)
    lines = map(json.loads, (folder / "run/best/retrieved.jsonl").read_text().splitlines())
    return base, dataset, {line["id"]: line["passages"] for line in lines}


def call(base, options, calls):
    async def session():
        arguments = ["-m", "kbbench", "mcp", str(base.folder), *options]
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*each) for each in calls]

    return asyncio.run(session())


def essentials(passages):
    names = ("document", "page", "pages", "section_path", "text", "score")
    return [{name: passage[name] for name in names} for passage in passages]


@pytest.mark.parametrize("roles", ["", "hr"])
def test_python_the_cli_a_client_and_the_benchmark_give_the_same_passages(served, roles):
    base, dataset, benchmarked = served
    questions = [question for question in dataset.questions if ",".join(question.roles) == roles]
    _, results = call(base, ["--roles", roles], [("search_documents", {"query": q.question}) for q in questions])
    assert questions
    for question, result in zip(questions, results, strict=True):
        python = essentials(each.model_dump(mode="json") for each in base.search(question.question, question.roles))
        cli = json.loads(run("search", base.folder, question.question, "--roles", roles, "--json").stdout)
        assert python
        assert python == essentials(cli["passages"]) == essentials(result.structured_content["passages"])
        assert python == essentials(benchmarked[question.id])[: len(python)]


def test_every_tool_works_and_a_client_cannot_choose_its_roles(served):
    base, tools = served[0], Tools(served[0])
    chunk = tools.search_documents("salaries").passages[0].chunk
    calls = {
        "get_chunk": {"chunk": chunk},
        "get_section": {"document": "report.pdf", "section_path": ["Bonus"]},
        "get_pages": {"document": "report.pdf", "first": 1},
        "get_table": {"document": "report.pdf", "format": "rows"},
        "find_exact": {"text": "QX-7741"},
        "cite": {"chunk": chunk},
        "list_documents": {},
        "get_figure": {"document": "report.pdf"},
    }
    forbidden = [("get_pages", {"document": name, "first": 1, "roles": ["hr"]}) for name in ("pay.pdf", "nil.pdf")]
    listed, (*results, hidden, absent) = call(base, [], [*calls.items(), *forbidden])
    assert {tool.name for tool in listed} == TOOLS | {"list_documents"}
    assert all(tool.description and "roles" not in tool.input_schema["properties"] for tool in listed)
    for (name, arguments), result in zip(calls.items(), results, strict=True):
        assert result.structured_content == getattr(tools, name)(**arguments).model_dump(mode="json")
    assert results[-1].content[1].mime_type == "image/png"
    assert hidden.is_error
    assert "There is no document 'pay.pdf'" in hidden.content[0].text
    assert hidden.content[0].text.replace("pay.pdf", "nil.pdf") == absent.content[0].text
