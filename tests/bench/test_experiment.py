import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from kbbench import Experiment, KbbenchError, Pipeline, Report
from kbbench.resources import shipped
from kbbench.retrievers.flat import FlatRetriever
from tests.support.endpoint import serve
from tests.support.gold_sets import NAIVE, STRUCTURAL, careful_oracle, questions, write_experiment, write_questions

RANKED = []
FAULTS = []


@pytest.fixture(autouse=True)
def watched_retriever(own_stages):
    class Watched(FlatRetriever):
        """Notes each query, and raises the next of `FAULTS` if there is one."""

        name = "watched"

        def rank(self, query, corpus, depth):
            RANKED.append(query)
            if FAULTS:
                raise FAULTS.pop()
            return super().rank(query, corpus, depth)


def experiment(dataset, **variants):
    return Experiment.load({"dataset": dataset, "variants": variants})


def watched(**settings):
    return {"pipeline": NAIVE, "set": {"retriever": {"use": "watched", **settings}}}


def searches(study, out):
    RANKED.clear()
    study.run(out)
    return len(RANKED)


@pytest.mark.parametrize("name", ["compare", "sweep", "ablation"])
def test_the_shipped_experiments_are_valid_and_their_variants_differ(name):
    study = Experiment.load(shipped("configs") / f"{name}.yaml")
    assert study.notebook().stem == name
    assert len({variant.to_yaml() for variant in study.variants.values()}) == len(study.variants) > 1


def test_a_grid_names_every_combination_and_set_wins_over_it(tiny_set, tmp_path):
    grid = {"chunker.size": [300, 600], "retriever": {"words": {"use": "flat", "mode": "keyword"}, "both": "flat"}}
    file = write_experiment(tmp_path / "e.yaml", tiny_set, variants={"n": {"pipeline": NAIVE, "grid": grid}})
    variants = Experiment.load(file).variants
    assert list(variants) == ["n_size=300_words", "n_size=300_both", "n_size=600_words", "n_size=600_both"]
    assert (variants["n_size=600_words"].chunker.size, variants["n_size=600_words"].retriever.mode) == (600, "keyword")
    study = Experiment.load(file, only=["*300*"], overrides={"retriever.mode": "dense"})
    assert [variant.retriever.mode for variant in study.variants.values()] == ["dense", "dense"]
    assert Experiment.load(study.as_mapping()).variants == study.variants


def test_set_must_suit_only_the_variants_that_run(tiny_set, tmp_path):
    file, overrides = write_experiment(tmp_path / "e.yaml", tiny_set), {"chunker.overlap": 7}
    assert Experiment.load(file, only=["naive"], overrides=overrides).variants["naive"].chunker.overlap == 7
    with pytest.raises(KbbenchError, match=r"the variant structural: chunker\.overlap"):
        Experiment.load(file, overrides=overrides)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"variants": {"a": {"pipeline": NAIVE, "grid": {"chunker.sise": [1]}}}}, "variants.a.*Did you mean 'size'"),
        ({"variants": {"a": {"pipeline": NAIVE, "grid": {"chunker.size": [300, -1]}}}}, "a_size=-1: chunker.size"),
        ({"variants": {"a": {"pipeline": NAIVE, "grid": {"chunker.size": []}}}}, "has no values"),
        ({"variants": {"a": {"pipeline": NAIVE, "grid": dict.fromkeys("abc", [0] * 11)}}}, "over the limit"),
        ({"variants": {"a": {"pipeline": NAIVE, "grd": {}}}}, "Did you mean 'grid'"),
        ({"variants": {"../up": NAIVE}}, "not a name"),
        ({"variants": {"a": NAIVE, "A": NAIVE}}, "two variants"),
        ({"variants": {"a": "absent.yaml"}}, "absent.yaml"),
        ({"variants": {"a": {"python": "absent_module:search"}}}, "absent_module"),
        ({"variants": {}}, "variants"),
        ({"only": ["naiv"]}, "Did you mean 'naive'"),
        ({"decide": {"metric": "recal@5"}}, "Did you mean 'recall@5'"),
        ({"decide": {"baseline": "x"}}, "decide.baseline"),
        ({"answer": {}}, "Did you mean 'answers'"),
    ],
)
def test_a_fault_in_any_variant_is_refused_before_one_runs(tiny_set, tmp_path, keys, message):
    with pytest.raises(KbbenchError, match=f"e.yaml: .*{message}"):
        Experiment.load(write_experiment(tmp_path / "e.yaml", tiny_set, **keys))


def test_a_runs_folder_has_the_documented_files(tiny_run):
    summary = json.loads((tiny_run.folder / "summary.json").read_text())
    assert summary["variants"]["naive"]["metrics"]["recall@5"] == 1
    assert Pipeline.load(tiny_run.folder / "structural" / "pipeline.yaml") == Pipeline.load(STRUCTURAL)
    assert Pipeline.load(tiny_run.folder / "choice.yaml") == Pipeline.load(
        tiny_run.folder / summary["choice"] / "pipeline.yaml"
    )
    first = json.loads((tiny_run.folder / "naive" / "retrieved.jsonl").read_text().splitlines()[0])
    assert len(first["passages"]) >= 5
    assert {"document", "page", "pages", "section_path", "text", "score"} <= first["passages"][0].keys()
    assert len(Report.load(tiny_run.folder).frame()) == 14


def test_results_are_reused_until_something_that_decides_them_changes(tiny_set, tmp_path):
    data, out = shutil.copytree(tiny_set, tmp_path / "set"), tmp_path / "run"
    assert searches(experiment(data, a=watched()), out) > 0
    assert searches(experiment(data, renamed=watched()), out) == 0
    assert experiment(data, a=watched(), b=watched(mode="keyword")).plan().rows == [
        ["a", "cached", "cached", "cached", "none"],
        ["b", "cached", "cached", "7 questions", "none"],
    ]
    assert searches(experiment(data, a=watched(mode="keyword")), out) > 0
    write_questions(data, questions()[1:])
    assert searches(experiment(data, a=watched()), out) > 0
    (data / "docs" / "pump.pdf").unlink()
    assert experiment(data, a=watched()).run(out).variants["a"].causes == {"bad label": 2}


def test_a_plan_shows_shared_work_once_and_does_none(tiny_set, empty_cache):
    study = experiment(tiny_set, a=watched(), b=watched(mode="keyword"))
    assert (
        study.plan().rows
        == study.plan().rows
        == [
            ["a", "3 files", "the chunks of 3 documents", "7 questions", "none"],
            ["b", "shared with a", "shared with a", "7 questions", "none"],
        ]
    )


def test_an_interrupted_run_resumes_and_leaves_the_last_run_whole(tiny_set, tmp_path):
    experiment(tiny_set, a=watched(rank_constant=1)).run(tmp_path)
    study = experiment(tiny_set, a=watched(rank_constant=1), b=watched(rank_constant=2))
    FAULTS.append(KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        study.run(tmp_path)
    assert list(Report.load(tmp_path).variants) == ["a"]
    assert [row[3] for row in study.plan().rows] == ["cached", "7 questions"]
    assert list(study.run(tmp_path).variants) == ["a", "b"]


def test_a_failed_query_is_not_remembered(tiny_set, tmp_path):
    study = experiment(tiny_set, a=watched(rank_constant=3))
    FAULTS.append(RuntimeError("a bad moment"))
    assert [study.run(tmp_path).results["a"].metrics["failed_queries"] for _ in range(2)] == [1, 0]


def test_one_variant_failing_leaves_the_others(tiny_set, tmp_path):
    (tmp_path / "model").mkdir()
    broken = {"pipeline": NAIVE, "set": {"embedder.model": str(tmp_path / "model")}}
    report = experiment(tiny_set, broken=broken, naive=NAIVE).run(tmp_path / "run")
    assert (list(report.variants), report.verdict.choice) == (["naive"], "naive")
    assert "broken (failed)" in repr(report)


def test_two_runs_can_share_a_cache(tiny_set, tmp_path, empty_cache):
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(experiment(tiny_set, naive=NAIVE).run, [tmp_path / "a", tmp_path / "b"]))
    assert [report.results["naive"].metrics["recall@5"] for report in reports] == [1, 1]


def test_text_that_the_embedder_cannot_read_is_reported_for_each_variant(tmp_path, tiny_set):
    data = shutil.copytree(tiny_set, tmp_path / "set")
    (data / "docs" / "long.txt").write_text("A sentence of several words. " * 300)
    long = {"pipeline": NAIVE, "set": {"chunker.size": 9000}}
    report = experiment(data, short=NAIVE, long=long).run(tmp_path / "run")
    assert [result.metrics["truncated_chunks"] for result in report.results.values()] == [0, 1]
    assert "1 truncated" in repr(report.leaderboard())


def test_a_run_replaces_only_its_own_files(tiny_set, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    experiment(tiny_set, a=careful_oracle, b=careful_oracle, c=careful_oracle).run(tmp_path)
    (tmp_path / "b" / "notes.txt").write_text("mine")
    experiment(tiny_set, a=careful_oracle).run(tmp_path)
    assert [path.name for path in (tmp_path / "b").iterdir()] == ["notes.txt"]
    assert (tmp_path / "notes.txt").exists()
    assert not (tmp_path / "c").exists()


def test_a_users_file_in_the_way_stops_the_run(tiny_set, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(KbbenchError, match="is not from a run"):
        experiment(tiny_set, a=careful_oracle).run(tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_each_variant_answers_the_same_sample_and_failures_are_counted(tiny_set, tmp_path):
    with serve(chat=lambda prompt: "unanswerable") as server:
        working = {"use": "endpoint", "endpoint": server.options()}
        keyless = {
            "use": "endpoint",
            "endpoint": server.options() | {"model": "other", "key_variable": "KBBENCH_TEST_UNSET"},
        }
        variants = {n: {"pipeline": NAIVE, "set": {"answerer": a}} for n, a in (("a", working), ("b", keyless))}
        report = Experiment.load({"dataset": tiny_set, "variants": variants, "answers": {"sample": 3}}).run(tmp_path)
    assert [row.id for row in report.answers("a")] == [row.id for row in report.answers("b")]
    figures = [
        [r.metrics[n] for n in ("answers_total", "answers_failed", "faithfulness")] for r in report.results.values()
    ]
    assert figures == [[3, 0, 0], [3, 3, 0]]
    assert "3 of 7 questions, drawn with seed 0" in report.answer_scores().note
    assert "KBBENCH_TEST_UNSET" in report.answer_scores().note
