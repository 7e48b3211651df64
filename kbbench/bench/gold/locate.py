"""Proposing evidence for a question from its answer, out of the documents' raw text and with no variant's help."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

import tantivy
from tantivy import Occur, Query

from kbbench.bench.dataset import Dataset
from kbbench.bench.gold.check import UNREVIEWED, Scope, awaits_evidence
from kbbench.bench.gold.pages import FEW_CHARACTERS, raw_document
from kbbench.errors import KbbenchError
from kbbench.kb.access import may_read
from kbbench.model.question import Evidence, Question
from kbbench.model.value import Value
from kbbench.progress import progress
from kbbench.text.number_words import NUMBER_WORDS
from kbbench.text.sentences import sentences
from kbbench.text.squashing import squash
from kbbench.text.terms import terms

PAGES_READ = 12
"""How many of the best-matching pages are searched for a quote."""
ANSWER_WEIGHT = 2.0
"""The answer's words count for more than the question's, since a person's question seldom uses the page's words."""
PAGE_WEIGHT = 0.5
"""How much the match of the whole page and its file's name counts, which is what tells near-duplicates apart."""
LENGTH_COST = 0.0008
"""For each character, so that a quote takes in another sentence only if that holds more of the answer."""
LONGEST_QUOTE = 400
CONFIDENT = 0.5
"""The share of an answer that separates a proposal fit to be taken unseen from a guess."""
LEAD = 0.4
"""The lead in score over the next page that separates one clear place from several that would do."""
_NUMBER_WORDS = {terms(word)[0]: value for word, value in NUMBER_WORDS.items()}


class Proposal(Value):
    evidence: Evidence
    answer_share: float
    """How much of the answer the quote holds, rare words counting most: from 0 to 1."""
    score: float


def needs_locating(question: Question) -> bool:
    """Whether it has an answer with no evidence, or evidence that names only a document."""
    return awaits_evidence(question) or any(not (evidence.page or evidence.quote) for evidence in question.evidence)


class Finder:
    """An index of the pages that some questions may need. With `ocr`, scanned ones are read, once."""

    def __init__(self, dataset: Dataset, questions: Iterable[Question], ocr: bool = True) -> None:
        self._dataset, self._scope = dataset, Scope(dataset)
        self._pages: list[tuple[str, int | None, str]] = []
        builder = tantivy.SchemaBuilder()
        builder.add_unsigned_field("position", stored=True)
        builder.add_text_field("document", tokenizer_name="raw", index_option="basic")
        for field in ("words", "name"):
            builder.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
        self._schema = builder.build()
        index = tantivy.Index(self._schema)
        writer = index.writer(num_threads=1)
        wanted = sorted({id for question in questions for id in self._documents(question)})
        with progress("Reading documents", len(wanted)) as advance:
            for id in wanted:
                name = " ".join(_words(f"{id} {dataset.by_id[id].title}"))
                for page, text in self._read(id, ocr):
                    entry = tantivy.Document(document=id, name=name, words=" ".join(_words(text)))
                    entry.add_unsigned("position", len(self._pages))
                    writer.add_document(entry)
                    self._pages.append((id, page, text))
                advance(1)
        writer.commit()
        index.reload()
        self._searcher = index.searcher()

    def propose(self, question: Question, document: str | None = None, limit: int = 3) -> list[Proposal]:
        """The best quote of each of the best pages: in one document, those that the question names, or all it sees."""
        asked = self._weights(question.question)
        answer = self._weights(question.answer or "")
        answer = {word: weight for word, weight in answer.items() if word not in asked} or answer
        clauses = [
            (Occur.Should, Query.boost_query(Query.term_query(self._schema, field, word, "freq"), boost))
            for field, words, boost in (("words", asked, 1), ("name", asked, 1), ("words", answer, ANSWER_WEIGHT))
            for word in words
        ]
        within = Query.term_set_query(self._schema, "document", [document] if document else self._documents(question))
        query = Query.boolean_query([(Occur.Must, within), (Occur.Must, Query.boolean_query(clauses))])
        hits = self._searcher.search(query, PAGES_READ, count=False).hits
        proposals = []
        for match, address in hits:
            id, page, text = self._pages[self._searcher.doc(address)["position"][0]]
            score, share, quote = max(
                (
                    ANSWER_WEIGHT * (share := _held(answer, words)) + _held(asked, words) - LENGTH_COST * len(quote),
                    share,
                    quote,
                )
                for quote, words in _quotes(text)
            )
            evidence = Evidence(document=id, page=page, quote=quote)
            score += (ANSWER_WEIGHT + 1) * PAGE_WEIGHT * match / hits[0][0]
            proposals.append(Proposal(evidence=evidence, answer_share=round(share, 2), score=round(score, 3)))
        return sorted(proposals, key=lambda proposal: -proposal.score)[:limit]

    def completed(self, question: Question) -> Question | None:
        """The question with its gaps filled and tagged `unreviewed`, if each best proposal is a clear one."""
        evidence = []
        for piece in question.evidence or (None,):
            if piece and (piece.page or piece.quote):
                evidence.append(piece)
                continue
            best = self.propose(question, piece.document if piece else None, limit=2)
            if not best or best[0].answer_share < CONFIDENT or any(best[0].score - b.score < LEAD for b in best[1:]):
                return None
            evidence.append(best[0].evidence)
        tags = tuple(dict.fromkeys([*question.tags, UNREVIEWED]))
        return question.model_copy(update={"evidence": tuple(evidence), "tags": tags})

    def _documents(self, question: Question) -> list[str]:
        known = self._dataset.by_id
        named = [evidence.document for evidence in question.evidence]
        if named and all(id in known for id in named):
            return named
        with suppress(KbbenchError):  # The check reports a filter that is not valid.
            return [id for id in self._scope.passing(question) if may_read(known[id].access, question.roles)]
        return []

    def _read(self, id: str, ocr: bool) -> Iterator[tuple[int | None, str]]:
        with suppress(KbbenchError, OSError):  # The check reports an unreadable document.
            document = raw_document(self._dataset, id)
            for number, page in document.pages().items():
                is_scan = page.opaque and len(page.text) < FEW_CHARACTERS
                text = document.recognised(number) if ocr and is_scan else page.text
                if squash(text):
                    yield number if document.paged else None, text

    def _weights(self, text: str) -> dict[str, float]:
        """Each word by its rarity. One that is on no page weighs as the rarest, since it is not found."""
        pages = max(self._searcher.num_docs, 1)
        return {word: math.log(1 + pages / max(self._searcher.doc_freq("words", word), 1)) for word in _words(text)}


def _held(weights: dict[str, float], words: frozenset[str]) -> float:
    return sum(weight for word, weight in weights.items() if word in words) / sum(weights.values()) if weights else 0


def _words(text: str) -> list[str]:
    """Terms, with a number the same however it is written: `thirty` and `30`, or `5,410,000` and `5,410` thousand."""
    words: list[str] = []
    tens = 0
    for term in terms(text):
        value = _NUMBER_WORDS.get(term, 0)
        if tens and 0 < value < 10:
            words[-1] = str(tens + value)
        elif term[0].isdigit():
            words.append(re.sub(r"(?<=\d)(?:,000)+$|\.0+$", "", term).replace(",", ""))
        else:
            words.append(str(value or term))
        tens = value if value >= 20 else 0
    return words


@lru_cache(maxsize=1024)
def _quotes(text: str) -> list[tuple[str, frozenset[str]]]:
    """What could be quoted from a page, with its words: each sentence or table row, alone and with the next."""
    lines = text.split("\n")
    full = 0.7 * sorted(map(len, lines))[len(lines) * 9 // 10]
    blocks: dict[int, list[str]] = defaultdict(list)
    block = 0
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        blocks[block].append(line)
        # A line that is short or ends in figures is a heading or a table's row, unless a sentence plainly goes on.
        is_row = re.search(r"\d[)%]?\s+\W{0,3}\s?[\d,.]+[)%]?\s*$", line[-60:])
        block += bool(len(line) < full or is_row) and not following[:1].islower()
    pieces = []
    for whole in (" ".join(" ".join(lines).split()) for lines in blocks.values()):
        for start, end in sentences(whole):
            pieces += re.findall(rf"\S.{{0,{LONGEST_QUOTE}}}(?=\s|$)|\S{{1,{LONGEST_QUOTE}}}", whole[start:end].strip())
    single = [(piece, frozenset(_words(piece))) for piece in pieces if squash(piece)]
    pairs = [(f"{a} {b}", x | y) for (a, x), (b, y) in pairwise(single) if len(a + b) < LONGEST_QUOTE]
    return single + pairs
