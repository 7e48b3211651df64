import random

import ir_measures
import pytest

from kbbench.bench.scoring.metrics import QUALITY, enough_to_score, first_tokens, score, token_count
from kbbench.model.passage import Passage
from kbbench.model.question import Evidence

QUOTE = "The supplier shall notify the buyer within thirty days of any change of control over the supplier."
GOLD = Evidence(document="a.pdf", page=4, quote=QUOTE)


def passage(text="Nothing of note.", page=4, document="a.pdf", pages=None):
    return Passage(document=document, text=text, page=page, pages=pages or ((page,) if page else ()))


def scores(evidence, ranking):
    return score(evidence, ranking, ranking[:5])


def test_rank_metrics_equal_those_of_ir_measures():
    names = {"recall@5": "R@5", "recall@10": "R@10", "hit@5": "Success@5", "mrr@10": "RR@10", "ndcg@10": "nDCG@10"}
    rng, qrels, run, ours = random.Random(0), {}, {}, {}
    for id in map(str, range(200)):
        gold, ranked = (rng.sample(range(1, 25), rng.randint(1, 14)) for _ in range(2))
        qrels[id] = {str(page): 1 for page in gold}
        run[id] = {str(page): 100.0 - rank for rank, page in enumerate(ranked)}
        ours[id] = scores([Evidence(document="a.pdf", page=p) for p in gold], [passage(page=p) for p in ranked])
    for name, theirs in names.items():
        expected = {m.query_id: m.value for m in ir_measures.iter_calc([ir_measures.parse_measure(theirs)], qrels, run)}
        assert {id: each[name] for id, each in ours.items()} == pytest.approx(expected)


def test_overlapping_chunks_cannot_push_a_metric_above_one():
    result = scores([GOLD], [passage(QUOTE)] * 10)
    assert result == dict.fromkeys(QUALITY, 1)


def test_a_short_list_does_not_inflate_ndcg():
    other = Evidence(document="a.pdf", page=9)
    assert scores([GOLD, other], [passage(QUOTE)])["ndcg@10"] == pytest.approx(0.6131, abs=1e-4)


def test_one_passage_that_holds_all_the_evidence_is_ideal():
    pieces = [Evidence(document="a.pdf", page=4, quote=part) for part in (QUOTE[:45], QUOTE[45:])]
    assert scores(pieces, [passage(QUOTE)])["ndcg@10"] == 1


def test_nothing_retrieved_scores_zero_on_every_metric():
    assert scores([GOLD], []) == dict.fromkeys(QUALITY, 0)


def test_a_quote_is_found_once_its_pieces_add_up_to_half():
    result = scores([GOLD], [passage(QUOTE[:45]), passage(), passage(QUOTE[45:])])
    assert (result["recall@2"], result["recall@3"], result["mrr@10"]) == (0, 1, 1 / 3)


@pytest.mark.parametrize("elsewhere", [{"document": "b.pdf"}, {"page": 3}, {"page": 5}, {"page": 9}])
def test_the_same_words_elsewhere_are_not_the_evidence(elsewhere):
    assert scores([GOLD], [passage(QUOTE, **elsewhere)]) == dict.fromkeys(QUALITY, 0)


def test_a_quote_may_run_over_a_page_break():
    assert scores([GOLD], [passage(QUOTE[25:], page=5)])["recall@5"] == 1


def test_a_passage_without_pages_is_judged_by_its_words():
    assert scores([GOLD], [passage(QUOTE, page=None)])["recall@5"] == 1


def test_size_buys_neither_page_recall_nor_coverage():
    huge = passage("word " * 2500 + QUOTE, page=1, pages=(1, 2, 3, 4, 5, 6, 7, 8, 9, 10))
    result = scores([GOLD, Evidence(document="a.pdf", page=10)], [huge])
    assert (result["recall@5"], result["page_recall@5"], result["coverage@2000t"], result["recall@2000t"]) == (
        1,
        0,
        0,
        0,
    )


def test_a_question_has_only_the_metrics_that_its_labels_define():
    assert scores([], [passage()]) == {}
    assert "coverage@2000t" not in scores([Evidence(document="a.pdf", page=4)], [])
    assert "page_recall@5" not in scores([Evidence(document="a.pdf", quote=QUOTE)], [])


def test_a_ranking_is_taken_deep_enough_for_every_budget():
    kept = enough_to_score(passage("a b c") for _ in range(10_000))
    assert len(kept) == 8000 // len("a b c")
    assert sum(token_count(each.text) for each in first_tokens(kept, 2000)) == 2000
    assert len(enough_to_score(passage("word " * 3000) for _ in range(100))) == 10


def test_metrics_are_bounded_and_never_fall_as_the_ranking_grows():
    rng = random.Random(1)
    words = ["".join(rng.choices("abcdefgh", k=5)) for _ in range(300)]

    def stretch(longest):
        start = rng.randrange(280)
        return " ".join(words[start : start + rng.randint(1, longest)])

    for _ in range(40):
        evidence = [Evidence(document="a.pdf", page=rng.randint(1, 3), quote=stretch(30)) for _ in range(3)]
        ranking = [passage(stretch(200), page=rng.randint(1, 3)) for _ in range(12)]
        shorter, longer = scores(evidence, ranking[: rng.randrange(12)]), scores(evidence, ranking)
        assert all(0 <= shorter[name] <= longer[name] <= 1 + 1e-9 for name in QUALITY)
