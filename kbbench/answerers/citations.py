"""Checking a generator's citations against the passages, and telling an answer from a refusal."""

import re
from collections.abc import Sequence

from kbbench.answerers.wording import MARKER, figures, missing_figures, sentences, source_figures, terms
from kbbench.model.passage import Answer, Passage

NO_ANSWER = "No answer was found in the documents."
BACKED_SHARE = 0.5
"""A sentence with fewer of its content words in the passages that it cites is about something else."""

_SOURCE = r"(?:passages?|contexts?|documents?|texts?|sources?|information|excerpts?)"
_DECLINES = re.compile(
    r"^\W*(?:unanswerable|no[_ ]answer|unknown|not enough information)\W*$|^no answer was found"
    r"|\b(?:unable to|not able to|cannot|can't|can not|could not|impossible to|not possible to) (?:be )?"
    r"(?:answer|(?:provide|give|find) (?:\w+ ){0,2}answer)"
    r"|\bnone of the (?:\w+ )?passages\b|\bno mention of\b"
    r"|\bI (?:do not|don't) (?:know|have)|\bI(?: am|'m)? (?:cannot|can't|couldn't|could not|unable to) "
    rf"|\b{_SOURCE} (?:\d |provided |given )?(?:do|does|did)(?: not|n't) (?:\w+ly )?"
    r"(?:provide|contain|mention|say|specify|give|state|include|answer|address|offer|discuss)"
    r"|\b(?:no (?:relevant |specific )?(?:information|answer)|not (?:\w+ly )?(?:mentioned|stated|given|provided|found))"
    rf" (?:\w+ ){{0,4}}in (?:any of )?the (?:provided |given )?{_SOURCE}\b",
    re.IGNORECASE,
)
_CONTRAST = re.compile(r"[,;] (?:but|however|although|and)\b,?|;", re.IGNORECASE)


def assertion(sentence: str) -> str:
    """A sentence less its citations and any clause that only says what the passages lack."""
    clauses = _CONTRAST.split(plain := MARKER.sub("", sentence))
    kept = [clause for clause in clauses if not _DECLINES.search(clause.replace("’", "'"))]
    return plain if len(kept) == len(clauses) else ";".join(kept).strip()


def is_refusal(text: str) -> bool:
    return not any(map(assertion, sentences(text)))


def no_answer(passages: Sequence[Passage], withheld: str | None = None, rejected: Sequence[int] = ()) -> Answer:
    return Answer(
        text=NO_ANSWER, answered=False, passages=tuple(passages), withheld=withheld, rejected_citations=tuple(rejected)
    )


def backing(claim: str, question: str, sources: dict[int, str]) -> list[int]:
    """Those of the sources that back a claim, best first. Together they hold most of its words and its figures.

    This asks whether the claim comes from there. Whether it follows from what they say is the judge's question.
    """
    words, numbers = set(terms(claim)), figures(claim)
    asked = set(terms(question))
    # An answer may repeat the question, and a bare yes or no has only the question's words to go by.
    wanted = words - asked or words or (set() if numbers else asked)
    numbers = missing_figures(numbers, figures(question)) or numbers
    held = {number: set(terms(text)) for number, text in sources.items()}
    found = {
        number: len(wanted & held[number]) + len(numbers) - len(missing_figures(numbers, source_figures(text)))
        for number, text in sources.items()
    }
    together = set().union(*held.values())
    if len(wanted & together) < BACKED_SHARE * len(wanted) or missing_figures(
        numbers, source_figures("\n".join(sources.values()))
    ):
        return []
    return sorted(filter(found.get, sources), key=lambda number: (-found[number], -len(asked & held[number])))


def checked_answer(question: str, reply: str, passages: Sequence[Passage]) -> Answer:
    """The reply with only the citations that hold. If none does, there is no answer."""
    if is_refusal(reply):
        return no_answer(passages)
    texts = {number: passage.text for number, passage in enumerate(passages, 1)}
    kept: list[int] = []
    rejected: list[int] = []
    pieces, done = [], 0
    for sentence in sentences(reply):
        cited = list(dict.fromkeys(number for marker in MARKER.findall(sentence) for number in _numbers(marker)))
        good = backing(without_numbering(assertion(sentence)), question, {n: texts[n] for n in cited if n in texts})
        kept += good
        rejected += [number for number in cited if number not in good]
        start = reply.index(sentence, done)
        pieces += [reply[done:start], _with_only(good, sentence)]
        done = start + len(sentence)
    if not kept:
        return no_answer(passages, withheld=reply, rejected=sorted(set(rejected)))
    return Answer(
        text="".join([*pieces, reply[done:]]),
        passages=tuple(passages),
        citations=tuple(sorted(set(kept))),
        rejected_citations=tuple(sorted(set(rejected))),
    )


def without_numbering(sentence: str) -> str:
    """Less the numbers that count list items, steps and passages, which are no claim about the world."""
    counted = r"\b(?:passage|step|method|option|context|source)s? #?\d{1,2}\b(?:(?:, | and |, and | & )\d\b)*"
    return re.sub(rf"^[\s*#•-]*\d{{1,2}}[.)](?:\s|$)|{counted}", "", sentence, flags=re.IGNORECASE).strip()


def _with_only(good: list[int], sentence: str) -> str:
    def marks(marker: re.Match[str]) -> str:
        numbers = [str(number) for number in _numbers(marker[1]) if number in good]
        return f" [{', '.join(numbers)}]" if numbers else ""

    return MARKER.sub(marks, sentence)


def _numbers(marker: str) -> list[int]:
    ranges = re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", marker)
    return [number for first, last in ranges for number in range(int(first), max(int(first), int(last or 0)) + 1)]
