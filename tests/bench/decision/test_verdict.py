from kbbench.bench.decision.verdict import Rules, decide
from kbbench.bench.evaluation import Evaluation, Outcome
from kbbench.bench.runs.result import Ingest, Result
from kbbench.model.question import Evidence, Question

QUESTIONS = [
    Question(id=str(n), question="?", evidence=(Evidence(document=f"d{n % 20}", page=1, quote="words"),))
    for n in range(100)
]


def result(hits, tokens=1000, delivered=None, unread=(), **first):
    """A variant that finds the questions numbered in `hits`, or below it. `first` sets fields of its first outcome."""
    hits = range(hits) if isinstance(hits, int) else hits
    outcomes = (
        Outcome(
            id=str(n),
            scores={"coverage@2000t": n in hits, "recall@delivered": n in hits if delivered is None else n < delivered},
            tokens_delivered=tokens,
            **(first if n == 0 else {}),
        )
        for n in range(100)
    )
    ingest = Ingest(root="", chunks=1, truncated=0, failures=dict.fromkeys(unread, "corrupt"))
    return Result(Evaluation(outcomes=tuple(outcomes)), ingest=ingest)


def verdict(rules=None, questions=QUESTIONS, **results):
    return decide(results, questions, rules or Rules())


def test_a_clear_gain_wins_whatever_it_costs():
    outcome = verdict(cheap=result(40, tokens=100), good=result(80))
    assert (outcome.choice, outcome.clear) == ("good", True)
    assert outcome.sentence.startswith("good retrieves best: coverage@2000t is 0.80 against 0.40 for cheap")


def test_a_small_lead_is_no_clear_winner_and_the_cheapest_is_named():
    outcome = verdict(dear=result(72), cheap=result(70, tokens=400), bad=result(20, tokens=50))
    assert (outcome.choice, outcome.clear) == ("cheap", False)
    assert outcome.sentence.startswith("No clear winner")


def test_many_variants_do_not_excuse_a_cheap_one_that_is_plainly_worse():
    alike = {f"alike{n}": result(70) for n in range(8)}
    outcome = verdict(**alike, cheap=result(63, tokens=100))
    assert (outcome.choice, outcome.clear) == ("alike0", False)


def test_a_twin_of_the_best_does_not_make_the_questions_look_keener():
    def detectable(**others):
        (note,) = (note for note in verdict(best=result(70), **others).notes if "reliably detect" in note)
        return float(note.split()[-1].rstrip("."))

    unlike = {"a": result(range(37, 100)), "b": result(range(0, 100, 2))}
    assert detectable(twin=result(69), **unlike) > 2 * detectable(twin=result(69))


def test_a_trifling_saving_does_not_displace_the_best():
    assert verdict(other=result(70, tokens=980), best=result(72)).choice == "best"


def test_delivering_too_little_is_not_cheap():
    assert verdict(starved=result(70, tokens=20, delivered=5), full=result(70)).choice == "full"
    outcome = verdict(starved=result(72, tokens=20, delivered=5), full=result(70))
    assert outcome.choice == "full"
    assert "starved delivers 5% of the evidence in 20 tokens" in str(outcome)


def test_a_variant_that_leaks_or_fails_cannot_win():
    outcome = verdict(
        leaky=result(100, leaked=("pay.pdf",)),
        flaky=result(99, error="timed out"),
        forgetful=result(99, unread=["distractor.pdf"]),
        broken=Result(error="no such model"),
        sound=result(30),
    )
    assert (outcome.choice, outcome.clear, str(outcome).count("cannot be chosen")) == ("sound", False, 4)
    assert verdict(leaky=result(100, leaked=("pay.pdf",))).choice is None


def test_a_variant_that_is_ruled_out_is_still_compared_with():
    assert "0.80 against 0.20 for plain" in verdict(plain=result(20, unread=["scan.pdf"]), ocr=result(80)).sentence
    assert not verdict(flaky=result(20, error="timed out"), sound=result(80)).clear


def test_a_document_that_no_variant_can_read_bars_none():
    assert verdict(a=result(20, unread=["locked.pdf"]), b=result(80, unread=["locked.pdf"])).choice == "b"


def test_nothing_is_recommended_when_nothing_is_found():
    assert verdict(a=result(0), b=result(0)).choice is None


def test_held_out_questions_take_no_part_in_the_choice_and_can_overturn_it():
    tagged = [q.model_copy(update={"tags": ("test",) * (int(q.id) >= 50)}) for q in QUESTIONS]
    outcome = verdict(Rules(holdout=0.5), tagged, late=result(range(50, 100)), early=result(40))
    assert outcome.choice is None
    assert "early was chosen on 50 development questions" in outcome.sentence
    assert "early scores 0.00 and late 1.00" in outcome.notes[-1]
    unconfirmed = verdict(Rules(holdout=0.5), tagged, late=result(0), early=result(40))
    assert (unconfirmed.choice, unconfirmed.clear) == ("early", False)


def test_labels_without_quotes_are_decided_by_page_recall():
    pages = [Question(id="1", question="?", evidence=(Evidence(document="a", page=1),))]
    assert Rules().metric_for(pages) == "page_recall@5"
