"""Which documents a question is about, and what it asks once their names are taken out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from kbbench.model.corpus import Card, Corpus
from kbbench.model.naming import metadata_words, name_words
from kbbench.retrievers.routed.vocabulary import NAME_RARITY, Vocabulary

BY_CARD, BY_TEXT = 30, 10
"""How many candidates are found by their cards, and how many by rare words anywhere in their text."""
COMMON_WORD_WEIGHT = 0.25
"""What a rare word is worth if it is not a name: it is more likely the topic, which the search itself weighs."""
PHRASE_WEIGHT = 0.3
"""What two words are worth for standing together on a card, beyond their worth apart."""
FILED_WEIGHT = 0.75
"""For a name in a document's id or metadata: someone chose it, and it is no less telling where several share it."""
PLAIN_TITLE_WEIGHT = 0.5
"""The least that a word of a document's name or title is worth, if the other documents use it as a plain word."""
EARLIER_YEAR_WEIGHT = 0.5
"""A document can speak of the years before its own and seldom of later ones, so the latest year named counts most."""
_YEAR = re.compile(r"(19|20)\d\d")
Word = tuple[str, list[str]]


class _CardTerms:
    def __init__(self, card: Card, corpus: Corpus) -> None:
        names, opening = corpus.terms(card.names), corpus.terms(card.opening)
        capitalised = set(corpus.terms(" ".join(word for word in card.opening.split() if not word.islower())))
        record = corpus.record(card.document)
        filed = corpus.terms(f"{name_words(record.id)} {metadata_words(record.metadata)}")
        self.filed, self.filed_pairs = set(filed), set(pairwise(filed))
        self.names = set(names)
        self.terms = {*names, *opening}
        self.name_pairs = set(pairwise(names))
        self.pairs = self.name_pairs | set(pairwise(opening))
        self.proper_pairs = self.name_pairs | set(filter(capitalised.issuperset, self.pairs))


class Routing:
    def __init__(self, query: str, corpus: Corpus) -> None:
        self._query = query
        self._corpus = corpus
        self._vocabulary = Vocabulary(query, corpus)
        self._cards = {card.document: _CardTerms(card, corpus) for card in self._candidates()}

    @cached_property
    def evidence(self) -> dict[str, float]:
        """For each candidate, most first, in units of one name that only that document has."""
        vocabulary, cards = self._vocabulary, self._cards.values()
        pairs = set(pairwise(self._corpus.terms(self._query)))
        named = Counter(term for card in cards for term in card.names & vocabulary.spread.keys())
        paired = Counter(pair for card in cards for pair in card.pairs & pairs)
        latest = max(filter(_YEAR.fullmatch, named), default="")

        def of_term(term: str, document: str) -> float:
            card = self._cards[document]
            worth = vocabulary.distinction(term) * (1 if term in card.terms else vocabulary.presence(term, document))
            worth *= 1 if term in vocabulary.names else COMMON_WORD_WEIGHT
            if term not in card.names:
                return worth
            if _YEAR.fullmatch(term):
                weight = EARLIER_YEAR_WEIGHT if term < latest else 1
            else:
                weight = 1 if term in vocabulary.names else max(PLAIN_TITLE_WEIGHT, vocabulary.distinction(term))
            return max(worth, weight * vocabulary.rarity(named[term]))

        def of_pair(pair: tuple[str, str], card: _CardTerms) -> float:
            return vocabulary.rarity(paired[pair]) * (1 if pair in card.proper_pairs else COMMON_WORD_WEIGHT)

        filed = Counter(pair for card in cards for pair in card.filed_pairs & pairs)

        def is_filed_under_a_name(card: _CardTerms) -> bool:
            return any(term.isalpha() for term in card.filed & vocabulary.names) or any(
                vocabulary.rarity(filed[pair]) > NAME_RARITY and not any(map(_YEAR.fullmatch, pair))
                for pair in card.filed_pairs & pairs
            )

        found = {
            document: sum(of_term(term, document) for term in vocabulary.spread)
            + PHRASE_WEIGHT * sum(of_pair(pair, card) for pair in sorted(pairs & card.pairs))
            + FILED_WEIGHT * is_filed_under_a_name(card)
            for document, card in self._cards.items()
        }
        return dict(sorted(found.items(), key=lambda item: (-item[1], item[0])))

    def topic(self, documents: Iterable[str]) -> str:
        """The question without the words that name these documents."""
        words = [(word, self._corpus.terms(word)) for word in self._query.split()]
        naming = {i for document in documents for i in self._naming_words(words, self._cards[document])}
        kept = [word for i, word in enumerate(words) if i not in naming]
        return " ".join(word for word, _ in kept) if naming and any(terms for _, terms in kept) else self._query

    def _candidates(self) -> list[Card]:
        vocabulary = self._vocabulary
        if not vocabulary.spread:
            return []
        in_text: Counter[str] = Counter()
        for term in sorted(vocabulary.names):
            worth = vocabulary.distinction(term)
            in_text.update({name: worth * vocabulary.presence(term, name) for name in sorted(vocabulary.spread[term])})
        by_text = (self._corpus.card(document) for document, _ in in_text.most_common(BY_TEXT))
        return [*self._corpus.cards(self._query, BY_CARD), *filter(None, by_text)]

    def _naming_words(self, words: list[Word], card: _CardTerms) -> Iterator[int]:
        """Runs of words that also run on the card, and that hold a name or a part of what the document is called."""
        runs: list[list[int]] = []
        previous = -1
        for i, (_, terms) in enumerate(words):
            if not card.terms.isdisjoint(terms):
                if runs and runs[-1][-1] == previous and (words[previous][1][-1], terms[0]) in card.pairs:
                    runs[-1].append(i)
                else:
                    runs.append([i])
            previous = i if terms else previous
        for run in runs:
            terms = [term for i in run for term in words[i][1]]
            if (
                not self._vocabulary.names.isdisjoint(terms)
                or not card.name_pairs.isdisjoint(pairwise(terms))
                or any(term in card.names and not term.isalpha() for term in terms)
            ):
                yield from range(run[0], run[-1] + 1)
