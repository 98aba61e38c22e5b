"""One main score for each kind of task, with the best answer that ignores the text as its baseline."""

import itertools
import json
import random
from dataclasses import replace

import numpy as np
import pytest
from seqeval.metrics import f1_score as seqeval_f1
from sklearn import metrics

import workbench
from tests.engine.model.test_label_kinds import NAMES, STEPS, marks, rated, tagged
from workbench.cli.dispatch import dispatch
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.two_runs import compare
from workbench.engine.corpus.entities import marks_entities
from workbench.engine.evaluation.intervals import share_interval, wilson_interval
from workbench.engine.model.decision import classes_named
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.project import Project
from workbench.engine.runs.run import run_recipe
from workbench.engine.storage.project_file import load_project, save_project
from workbench.engine.tuning.trials import Bench, Trial
from workbench.plots.canvas.choices import Choices
from workbench.plots.registry import PLOTS

P = Progress()


def hard(count, seed):
    """Uneven labels, which most texts lack and whose words say little."""
    draw = random.Random(seed)
    labels = [[name for at, name in enumerate(NAMES) if draw.random() < 0.2 / (at + 1)] for _ in range(count)]
    words = [
        [f"{name}{draw.randrange(40)}" for name in [*own[: draw.random() < 0.5], *draw.choices(NAMES, k=4)]]
        for own in labels
    ]
    return workbench.Corpus.from_texts(map(" ".join, words), labels)


@pytest.fixture(scope="module")
def names():
    return workbench.read("sample:names")


def test_each_kind_of_label_has_its_own(names):
    runs = {
        "accuracy": workbench.evaluate(rated(80, 0)),
        "weighted_kappa": workbench.evaluate(rated(80, 0), order=STEPS),
        "micro_f1": workbench.evaluate(tagged(80, 0)),
        "entity_f1": workbench.evaluate(names),
        "macro_f1": workbench.evaluate(rated(80, 0), main_score="macro-f1"),
    }
    for key, run in runs.items():
        main, every = run.main_score, {"accuracy": run.accuracy, "macro_f1": run.macro_f1, **run.figures}
        assert (main["name"], main["value"]) == (key, pytest.approx(every[key]))
        assert main["interval"][0] < main["value"] <= main["interval"][1] and main["baseline"] < main["value"]
    with pytest.raises(
        workbench.WorkbenchError, match=r'"entity F1" does not apply.*Choose from: accuracy, macro-f1'
    ):
        workbench.evaluate(rated(80, 0), main_score="entity-f1")


def test_of_several_labels_each_baseline_is_the_best_of_every_constant_answer():
    corpus = hard(400, 0)
    truth, scored = marks(corpus.labels), workbench.evaluate(corpus, test=corpus, threshold=0).evaluation
    answers = [np.tile(each, (400, 1)) for each in itertools.product((False, True), repeat=4)]
    best = {
        "accuracy": max(metrics.accuracy_score(truth, each) for each in answers),
        "micro_f1": max(metrics.f1_score(truth, each, average="micro") for each in answers),
        "macro_f1": max(metrics.f1_score(truth, each, average="macro") for each in answers),
        "precision_at_1": truth.mean(axis=0).max(),
    }
    assert {each.key: scored.score(each).baseline for each in scored.metrics} == pytest.approx(best)
    assert scored.baseline == pytest.approx((~truth.any(axis=1)).mean())


def test_of_ordered_labels_the_baselines_are_no_agreement_and_the_median():
    corpus = workbench.Corpus.from_texts(map(str, range(9)), ["poor"] * 4 + ["fair", "good"] + ["great"] * 3)
    scored = workbench.evaluate(corpus, templates=["words"], test=corpus, order=STEPS).evaluation
    assert [scored.score(each).baseline for each in scored.metrics[:3]] == pytest.approx([0, 11 / 9, 4 / 9])


def test_a_baseline_is_chosen_on_the_training_part():
    train, test = (workbench.Corpus.from_texts(["x y", "y z", "z x"], labels) for labels in ("aab", "abb"))
    assert workbench.evaluate(train, test=test).main_score["baseline"] == pytest.approx(1 / 3)


def retagged(names, write):
    """`write` is given a tag's place in its name, as B, M, E or S, and its type."""
    tags = [own[0] for own in names.labels]
    places = (
        {"BI": "B", "II": "M"}.get(tag[0] + after[0], "S" if tag[0] == "B" else "E")
        for tag, after in zip(tags, [*tags[1:], "O"], strict=True)
    )
    labels = [
        ("O" if tag == "O" else write(place, tag[2:]),) for tag, place in zip(tags, places, strict=True)
    ]
    return replace(names, labels=labels)


@pytest.mark.parametrize(
    "write",
    [
        lambda place, kind: f"{place}-{kind}",
        lambda place, kind: f"{kind}_{place}",
        lambda place, kind: place,
        lambda place, kind: "B" if place in "BS" else "I",
    ],
)
def test_other_tag_schemes_get_seqevals_entity_f1(names, write):
    run = workbench.evaluate(retagged(names, write), "structured-perceptron")
    scored, plain = run.evaluation, {"O": "O", "B": "B-x", "I": "I-x"}
    for place, kind in itertools.product("BMES", ("person", "place")):
        plain[write(place, kind)] = (
            f"{'B' if place in 'BS' else 'I'}-{kind if len(write(place, kind)) > 1 else 'x'}"
        )
    truth, said = (
        [
            [plain[run.corpus.classes[at]] for at in ids[scored.sentences == one]]
            for one in set(scored.sentences)
        ]
        for ids in (scored.truth, scored.predicted)
    )
    assert (run.main_score["name"], run.main_score["value"]) == (
        "entity_f1",
        pytest.approx(seqeval_f1(truth, said)),
    )


def test_tags_that_mark_no_entities_say_why(names):
    run = workbench.evaluate(retagged(names, lambda place, kind: kind), "structured-perceptron")
    assert (
        run.main_score["name"] == "accuracy" and 'no entity F1, because "person", "place"' in run.warnings[-1]
    )
    assert not marks_entities(["S", "M", "L"]) and not marks_entities(["NOUN", "VERB"])


@pytest.mark.parametrize(
    "listed", ["no, never,no,yes, often", "no,never; no; yes, often", '"no, never",no,"yes, often"']
)
def test_classes_with_commas_can_be_ordered(listed, tmp_path, capsys):
    order = ["no, never", "no", "yes, often"]
    (path := tmp_path / "c.csv").write_text(
        "label,text\n" + "".join(f'"{order[n % 3]}",a{n % 3} b{n}\n' for n in range(30))
    )
    assert dispatch(["train", str(path), "--set", f"order={listed}", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["recipe"]["decision"]["order"], found["main_score"]["name"]) == (order, "weighted_kappa")
    assert classes_named("no, maybe", order) == []


def test_thresholds_do_not_multiply_a_labels_share():
    train, new = hard(1500, 0), hard(2000, 1)

    def most_given(**options):
        said = workbench.train(train, templates=["words"], **options).predict(new.texts)
        return (marks(said).sum(axis=0) / marks(new.labels).sum(axis=0)).max()

    assert most_given() < 1.4 and most_given(cap_shares=False) > 2


def test_curves_comparisons_and_tuning_go_by_it(names):
    run, other = workbench.evaluate(names), workbench.evaluate(names, templates=["token-words"])
    assert compare(run, other).gain == pytest.approx(run.figures["entity_f1"] - other.figures["entity_f1"])
    for kind in ("learning-curve", "epochs"):
        panel = PLOTS[kind].compute(run, Choices(), P).panels[0]
        assert panel.y_name == "entity F1 (%)"
        assert panel.series[0].y[-1] == pytest.approx(100 * run.figures["entity_f1"])
    seen = names.take(np.union1d(run.split.train, run.split.dev))
    held = np.flatnonzero(np.isin(np.union1d(run.split.train, run.split.dev), run.split.dev))
    right, either = Bench(seen, [held]).run(Trial(run.recipe, 0), 60).totals.sum(axis=0)
    assert right / either == pytest.approx(run.figures["entity_f1"])


def test_a_lower_mean_error_is_a_gain():
    good, bad = (
        workbench.evaluate(rated(300, 0), each, order=STEPS, main_score="mean-error")
        for each in ("svm", "majority")
    )
    assert good.main_score["value"] < bad.main_score["value"]
    assert "very likely better" in compare(good, bad).verdict("Run 2", "run 1")


def test_a_run_that_knew_no_order_is_compared_by_kappa():
    ordered, plain = workbench.evaluate(rated(300, 0), order=STEPS), workbench.evaluate(rated(300, 0))
    steps = np.array([STEPS.index(name) for name in plain.corpus.classes])
    kappa = metrics.cohen_kappa_score(
        steps[plain.evaluation.truth], steps[plain.evaluation.predicted], weights="quadratic"
    )
    assert compare(ordered, plain).gain == pytest.approx(ordered.main_score["value"] - kappa)


def test_copies_count_as_one_text():
    once = rated(100, 1)
    tests = once, once.take(np.repeat(np.arange(100), 10))
    one, ten = (workbench.evaluate(rated(100, 0), test=each).main_score["interval"] for each in tests)
    assert ten == pytest.approx(one, abs=0.005)
    assert share_interval(np.arange(50) < 40, np.arange(50)) == wilson_interval(40, 50)


def test_a_saved_run_keeps_its_score_and_its_epochs(tmp_path):
    project = Project.start(tagged(80, 0))
    run = run_recipe(project.experiment, project.recipe, P, on_epoch=lambda _: None)
    project.add(run)
    save_project(project, tmp_path / "p.wbproject", P)
    again = load_project(tmp_path / "p.wbproject", P)[0].records[0].run
    assert (
        again.main_score == run.main_score
        and again.history[-1].dev.figures == run.history[-1].dev.figures != {}
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_useful_field_costs_no_points(seed):
    spam = workbench.read("sample:spam")
    usual = Recipe.default(spam).template_names
    plain, more = (
        workbench.evaluate(spam, templates=each, seed=seed) for each in (usual, [*usual, "metadata"])
    )
    assert more.accuracy >= plain.accuracy


def test_a_recipe_that_was_saved_before_keeps_the_fields_old_scale():
    (older,) = Recipe.from_json({"templates": ["metadata"]}).templates
    shares = np.array([0.5, 0.5])
    assert (older.counts_emphasis(shares), round(type(older)().counts_emphasis(shares), 2)) == (1, 0.35)
