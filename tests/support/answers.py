"""Passages to answer from, and a scripted model that plays ragas's judge."""

import json

from kbbench.model.passage import Passage

POLICY = (
    "Employees travelling abroad may claim a meal allowance of $75 a day. Within the country the allowance is $50. "
    "Claims must be filed within 30 days of return. Alcohol is not reimbursed."
)
SENSOR = "The HX-40 sensor runs from 2.7 V to 5.5 V and draws 12 mA when active. Do not expose the lens to solvents."
RESULTS = """Results, in millions of dollars

|Item|2023|2022|
|---|---|---|
|Revenue|4,812|4,390|
|Operating income|611|540|
|Net income|402|377|"""


def passages(*texts):
    return tuple(Passage(document=f"{number}.pdf", page=number, text=text) for number, text in enumerate(texts, 1))


def filler(sentences):
    return " ".join(f"Gate {number} of the north depot is painted green every spring." for number in range(sentences))


def ragas_model(prompt):
    """Replies to each of ragas's prompts by its schema. A statement holds if the context has it word for word."""
    if prompt.startswith("Grade an answer"):
        return "Correct."
    task = json.loads(prompt.rpartition("\ninput: ")[2].rpartition("Output:")[0])
    if "StatementGeneratorOutput" in prompt:
        reply = {"statements": [part.strip(" .") for part in task["answer"].split(". ")]}
    elif "NLIStatementOutput" in prompt:
        verdicts = ((each, int(each in task["context"])) for each in task["statements"])
        reply = {"statements": [{"statement": each, "reason": "Looked.", "verdict": held} for each, held in verdicts]}
    elif "AnswerRelevanceOutput" in prompt:
        reply = {"question": "What is the meal allowance abroad?", "noncommittal": 0}
    elif "ContextPrecisionOutput" in prompt:
        reply = {"reason": "Looked.", "verdict": int(task["answer"] in task["context"])}
    else:
        held = int(task["answer"] in task["context"])
        reply = {"classifications": [{"statement": task["answer"], "reason": "Looked.", "attributed": held}]}
    return f"```json\n{json.dumps(reply)}\n```"
