"""A file of answers to judge."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import JsonValue

from kbbench.answerers.citations import is_refusal
from kbbench.bench.answers.judgement import Sentence
from kbbench.bench.answers.scoring import Judge
from kbbench.endpoint import EndpointError
from kbbench.errors import KbbenchError
from kbbench.intake import values
from kbbench.intake.files import read_json
from kbbench.model.value import Value
from kbbench.progress import progress

_FIELDS = values.Vocabulary(
    id="", question="userinput query", answer="response", contexts="retrievedcontexts context passages"
)


class Given(NamedTuple):
    id: Any
    """As the file has it, so that results join back to it."""
    question: str
    answer: str
    contexts: tuple[str, ...]
    record: dict[str, Any]


class Judged(Value):
    id: JsonValue
    faithfulness: float
    """0 where the judge failed. A refusal claims nothing and has 1, so average only those that are `answered`."""
    answered: bool
    unsupported: tuple[Sentence, ...] = ()
    error: str | None = None


def judge_file(judge: Judge, path: Path) -> Iterator[Judged]:
    answers = read_answers(path)
    judge.check()
    with progress("Judging answers", len(answers)) as advance:
        for given in answers:
            try:
                judgement = judge.judgement(given.question, given.answer, given.contexts)
            except EndpointError as error:
                yield Judged(id=given.id, faithfulness=0, answered=True, error=str(error))
            else:
                yield Judged(
                    id=given.id,
                    faithfulness=round(judgement.faithfulness, 6),
                    answered=not is_refusal(given.answer),
                    unsupported=tuple(sentence for sentence in judgement.sentences if not sentence.supported),
                )
            advance(1)


def read_answers(path: Path) -> list[Given]:
    """JSON lines with `id`, `question`, `answer` and `contexts`. The whole file is checked before any is judged."""
    given: dict[str, Given] = {}
    for line, record in read_json(path):
        with values.at(f"{path}, line {line}"):
            if not isinstance(record, dict):
                raise ValueError("expected an object with id, question, answer and contexts.")
            row = {field: record[key] for key in record if (field := _FIELDS.get(key))}
            if missing := [field for field in ("id", "question", "answer", "contexts") if row.get(field) is None]:
                raise ValueError(
                    f"there is no {' or '.join(missing)}. Each answer needs id, question, answer and contexts."
                )
            if (name := values.identifier(row["id"])) in given:
                raise ValueError(f"the id '{name}' is used twice. Give each answer its own.")
            listed = row["contexts"] if isinstance(row["contexts"], list) else [row["contexts"]]
            contexts = (each.get("text", each) if isinstance(each, dict) else each for each in listed)
            question, answer = values.text(row["question"]), values.text(row["answer"])
            given[name] = Given(row["id"], question, answer, tuple(map(values.text, contexts)), record)
    if not given:
        raise KbbenchError(f"{path} holds no answers.")
    return list(given.values())
