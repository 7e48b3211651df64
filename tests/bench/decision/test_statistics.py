import numpy as np
import pytest
from scipy import stats

from kbbench.bench.decision.split import held_out, sample
from kbbench.bench.decision.statistics import Comparison, compare, groups_of, holm
from kbbench.model.question import Evidence, Question


def questions(documents, each):
    return [
        Question(id=f"q{d}-{n}", question="?", evidence=(Evidence(document=f"d{d}", page=1),))
        for d in range(documents)
        for n in range(each)
    ]


def simulated(random, documents, gain):
    """Hits and misses of two variants, where each document has its own size and favours one or the other."""
    group = np.repeat(np.arange(documents), random.integers(2, 15, documents))
    lean = random.uniform(-0.3, 0.3, documents)[group]
    ours, theirs = (random.random(len(group)) < chance for chance in (0.5 + gain + lean, 0.5 - lean))
    return ours.astype(float), theirs.astype(float), [f"d{g}" for g in group]


@pytest.mark.parametrize(("documents", "gain"), [(10, 0.0), (12, 0.15), (40, 0.1)])
def test_intervals_cover_the_true_difference_nineteen_times_in_twenty(documents, gain):
    random = np.random.default_rng(1)
    results = [compare(*simulated(random, documents, gain)) for _ in range(1000)]
    assert 0.93 <= np.mean([each.low <= gain <= each.high for each in results]) <= 0.975
    assert all(each.significant == (each.low > 0 or each.high < 0) for each in results)


def test_resampling_questions_would_not_cover_it():
    random = np.random.default_rng(1)
    runs = [simulated(random, 12, 0.1) for _ in range(200)]
    results = [compare(ours, theirs, list(map(str, range(len(ours))))) for ours, theirs, _ in runs]
    assert np.mean([each.low <= 0.1 <= each.high for each in results]) < 0.88


def test_the_detectable_difference_is_detected_about_four_times_in_five():
    random = np.random.default_rng(2)
    gain = np.mean([compare(*simulated(random, 60, 0.1)).detectable for _ in range(50)])
    assert 0.72 <= np.mean([compare(*simulated(random, 60, gain)).significant for _ in range(400)]) <= 0.88


def test_p_is_that_of_the_exact_permutation_test():
    ours, theirs = np.random.default_rng(3).random((2, 11))
    exact = stats.permutation_test((ours - theirs,), np.mean, permutation_type="samples", n_resamples=np.inf)
    assert compare(ours, theirs, list("abcdefghijk")).p == pytest.approx(exact.pvalue)


def test_three_wins_prove_nothing():
    result = compare([1] * 3 + [0] * 97, [0] * 100, [str(n) for n in range(100)])
    assert (result.wins, result.ties, result.losses, result.significant, result.low) == (3, 97, 0, False, 0)


def test_too_few_questions_give_an_interval_that_holds_everything():
    result = compare([1, 1], [0, 0], ["a", "b"])
    assert (result.low, result.high, result.significant) == (-1, 1, False)


def test_holm_matches_a_worked_example():
    raw = {"a": 0.01, "b": 0.04, "c": 0.03, "d": 0.005}
    corrected = holm({name: Comparison(0, 0, 0, p, p, 0, 0, 0) for name, p in raw.items()})
    assert [each.p_holm for each in corrected.values()] == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_questions_are_grouped_by_document_only_where_there_are_enough():
    assert len(set(groups_of(questions(10, 3)))) == 10
    assert len(set(groups_of(questions(3, 4)))) == 12


def test_a_split_keeps_each_document_on_one_side_in_any_order():
    asked = questions(20, 5)
    test = held_out(asked, 0.3, seed=0)
    assert len(test) == 30
    assert len({id.split("-")[0] for id in test}) == 6
    assert test == held_out(asked[::-1], 0.3, seed=0) != held_out(asked, 0.3, seed=1)


def test_a_tag_fixes_the_split():
    first, *rest = questions(3, 3)
    assert held_out([first.model_copy(update={"tags": ("test",)}), *rest], 0.3, seed=0) == {first.id}


def test_a_sample_is_the_same_in_any_order():
    asked = questions(5, 5)
    assert len(sample(asked, 4, 0)) == 4
    assert sample(asked, 4, 0) == sample(asked[::-1], 4, 0)[::-1]
    assert sample(asked, None, 0) == asked
