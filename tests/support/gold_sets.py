"""A tiny data set of real PDFs, and experiments on it."""

import json

import yaml
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

from kbbench.resources import shipped
from tests.support.labelled import write_lines

FACTS = {
    "travel.pdf": [
        ("Meals", "What is the meal allowance abroad?", "The meal allowance abroad is sixty euros for each full day."),
        ("Flights", "When may I fly business class?", "Business class is allowed on flights longer than nine hours."),
        ("Hotels", "Who approves a hotel?", "A hotel above the nightly cap needs the approval of a director."),
    ],
    "pump.pdf": [
        ("Pressure", "What pressure can the pump take?", "The pump housing withstands a pressure of sixteen bar."),
        ("Seals", "How often are seals replaced?", "Replace the shaft seals after four thousand running hours."),
    ],
    "pay.pdf": [("Bonus", "How large is the bonus pool?", "The bonus pool is four percent of operating profit.")],
}
FILLER = "This paragraph is here so that the page has more on it than its one fact. " * 4
NAIVE, STRUCTURAL = (str(shipped("configs") / "pipelines" / f"{name}.yaml") for name in ("naive", "structural"))


def questions():
    """One for each fact, with the fact's topic as its id, and one that must not be answered."""
    asked = [
        {
            "id": topic.lower(),
            "question": question,
            "answer": fact,
            "tags": [name.removesuffix(".pdf"), *["must-pass"] * (topic == "Meals")],
            "roles": ["hr"] * (name == "pay.pdf"),
            "evidence": [{"document": name, "page": page, "quote": fact}],
        }
        for name, facts in FACTS.items()
        for page, (topic, question, fact) in enumerate(facts, 1)
    ]
    return [*asked, {"id": "secret", "question": "How large is the bonus pool?", "evidence": []}]


def write_questions(folder, asked):
    write_lines(folder / "questions.jsonl", asked)


def write_set(folder, asked=None):
    """Three documents with one fact a page. Only the role `hr` may read pay.pdf."""
    (folder / "docs").mkdir(parents=True)
    styles = getSampleStyleSheet()
    for name, facts in FACTS.items():
        story = []
        for topic, _, fact in facts:
            text = [Paragraph(topic, styles["Heading1"]), Paragraph(fact), Paragraph(f"{topic}: {FILLER}")]
            story += [*text, PageBreak()]
        SimpleDocTemplate(str(folder / "docs" / name), invariant=True).build(story[:-1])
    (folder / "documents.jsonl").write_text(json.dumps({"id": "pay.pdf", "access": ["hr"]}))
    write_questions(folder, asked or questions())
    return folder


def write_experiment(file, dataset, **keys):
    settings = {"dataset": str(dataset), "variants": {"naive": NAIVE, "structural": STRUCTURAL}} | keys
    file.write_text(yaml.safe_dump(settings, sort_keys=False))
    return file


def oracle(query):
    """A retriever that knows every answer and ignores access lists."""
    return [{"text": fact, "source": name} for name, facts in FACTS.items() for _, q, fact in facts if q == query]


def careful_oracle(query, roles):
    return [passage for passage in oracle(query) if passage["source"] != "pay.pdf" or "hr" in roles]
