"""Which documents a question is about, and what it asks once their names are taken out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from kbbench.model.corpus import Card, Corpus
from kbbench.retrievers.routed.vocabulary import Vocabulary

BY_CARD, BY_TEXT = 30, 10
"""How many candidates are found by their cards, and how many by rare words anywhere in their text."""
COMMON_WORD_WEIGHT = 0.25
"""What a rare word is worth if it is not a name: it is more likely the topic, which the search itself weighs."""
PHRASE_WEIGHT = 0.3
"""What two words are worth for standing together on a card, beyond their worth apart."""
EARLIER_YEAR_WEIGHT = 0.5
"""A document can speak of the years before its own and seldom of later ones, so the latest year named counts most."""
_YEAR = re.compile(r"(19|20)\d\d")
Word = tuple[str, list[str]]


class _CardTerms:
    def __init__(self, card: Card, corpus: Corpus) -> None:
        names, opening = corpus.terms(card.names), corpus.terms(card.opening)
        capitalised = set(corpus.terms(" ".join(word for word in card.opening.split() if not word.islower())))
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
            is_earlier = _YEAR.fullmatch(term) and term < latest
            return max(worth, vocabulary.rarity(named[term]) * (EARLIER_YEAR_WEIGHT if is_earlier else 1))

        def of_pair(pair: tuple[str, str], card: _CardTerms) -> float:
            return vocabulary.rarity(paired[pair]) * (1 if pair in card.proper_pairs else COMMON_WORD_WEIGHT)

        found = {
            document: sum(of_term(term, document) for term in vocabulary.spread)
            + PHRASE_WEIGHT * sum(of_pair(pair, card) for pair in sorted(pairs & card.pairs))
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
