"""What each lesson tells the student to see really happens."""

import re
from dataclasses import replace

import numpy as np
import pytest

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.merged_classes import merging_between
from workbench.engine.comparison.two_runs import compare
from workbench.engine.corpus.edits import relabel, rename_classes
from workbench.engine.explanation.live_prediction import try_text
from workbench.engine.explanation.sums import sums_for
from workbench.engine.explanation.weight_tables import weight_table
from workbench.engine.model.recipe import build_recipe
from workbench.engine.runs.run import run_recipe
from workbench.engine.runs.worksheet import HandWeight
from workbench.engine.teaching.hand_weights import feature_named, first_weights, try_weights
from workbench.engine.teaching.lesson_file import LESSONS, course
from workbench.engine.teaching.lessons import LessonStep
from workbench.engine.teaching.playground.presets import PRESETS
from workbench.engine.teaching.playground.training import Setup, train
from workbench.engine.teaching.playground.weight_plane import TwoWeights


def on_points(name, side=0, degree=None, points=None, **options):
    setup = LESSONS[name].setups[side]
    setup = replace(setup, learner=setup.learner.with_values(options), degree=degree or setup.degree)
    return train(points or PRESETS[LESSONS[name].points].points(), setup, Progress())


def on_text(name, **changes):
    project = LESSONS[name].project(Progress())
    return run_recipe(project.experiment, build_recipe(project.recipe, **changes), Progress())


def weights(run):
    return run.model(Progress()).tasks[""].parameters.class_weights()


def weight(run, feature, label):
    model = run.model(Progress()).tasks[""]
    return weights(run)[model.space.column(feature), model.classes.index(label)]


def test_bias():
    without, biased = on_points("bias"), on_points("bias", bias=True)
    assert all(without.errors(step)[0] > 0 for step in range(len(without.steps)))
    assert biased.errors(-1)[0] == 0 and biased.steps[-1].mistakes <= biased.bound.bound


def test_averaging():
    plain, averaged = (
        [each.errors(-at)[0] for at in range(1, 300)]
        for each in (on_points("averaging", side) for side in (0, 1))
    )
    assert np.ptp(plain) > 0.2 and np.ptp(averaged) < 0.04


def test_margin():
    dear, cheap = on_points("margin"), on_points("margin", C=0.1)
    narrow, wide = (1 / np.linalg.norm(each.steps[-1].parameters.weights[:, 1]) for each in (dear, cheap))
    assert wide > 2 * narrow
    assert [(each.margins(-1) < 0).sum() for each in (dear, cheap)] == [0, 1]
    assert (cheap.margins(-1) < 1.005).sum() > (dear.margins(-1) < 1.005).sum()
    far = int(dear.margins(-1).argmax())
    moved = on_points("margin", points=dear.points.moved(far, *(1.1 * dear.points.xy[far])))
    assert np.allclose(moved.steps[-1].parameters.weights, dear.steps[-1].parameters.weights, atol=0.01)


def test_every_lesson_has_a_test_and_a_question():
    # That of bootstrapping is with the tests of honest scores.
    tested = {*globals(), "test_bootstrapping"}
    for lesson in LESSONS:
        assert f"test_{lesson.name.replace('-', '_')}" in tested
        assert lesson.unit and lesson.goal.startswith("Learn ") and lesson.goal.endswith(".")
        assert any(step.question and step.answer for step in lesson.steps)


@pytest.mark.parametrize("cost", [1, 100])
@pytest.mark.parametrize("loss", ["hinge", "squared-hinge"])
def test_one_vs_all(cost, loss):
    alone, joint = on_points("one-vs-all", C=cost, loss=loss), on_points("one-vs-all", 1, C=cost)
    lost = alone.points.labels[alone.predicted(-1) != alone.points.labels]
    assert len(lost) >= 3 and (lost == 1).all() and joint.errors(-1)[0] == 0


def test_corners():
    weak, strong = (TwoWeights.of(on_points("corners", C=cost)) for cost in (1, 0.1))
    first, second = strong.best("l1", strong.strength, Progress())
    assert first > 0 and second == 0
    assert (
        weak.best("l1", weak.strength, Progress()).all()
        and strong.best("l2", strong.strength, Progress()).all()
    )


@pytest.mark.parametrize(("penalty", "ratio"), [("l1", 1), ("l2", 0)])
def test_the_optimum_of_two_weights_is_scikit_learns(penalty, ratio):
    linear_model = pytest.importorskip("sklearn.linear_model")
    training = on_points("corners", C=0.3)
    peer = linear_model.LogisticRegression(
        C=0.3, l1_ratio=ratio, solver="saga", fit_intercept=False, tol=1e-9, max_iter=10_000
    )
    peer.fit(training.points.xy, training.points.labels)
    assert TwoWeights.of(training).best(penalty, 1 / 0.3, Progress()) == pytest.approx(
        peer.coef_[0], abs=1e-3
    )


def test_optimisers():
    model = TwoWeights.of(on_points("optimisers"))
    best, paths = model.best("l2", 1, Progress()), list(model.climbs(Progress()).values())
    short = [model.objective(best) - model.objective(path) for path in paths]
    timid, good, bold, conjugate, lbfgs = (int((each > each[0] / 1000).sum()) for each in short)
    assert timid > 30 and max(conjugate, lbfgs) < min(good, bold)
    assert np.linalg.norm(paths[2][1]) > 1.5 * np.linalg.norm(best)


def test_overtraining():
    training = on_points("overtraining")
    errors = np.array([training.errors(at) for at in range(len(training.steps))])
    assert training.steps[errors[:, 1].argmin()].epoch <= 200
    assert errors[-1, 0] == 0 and errors[-1, 1] > errors[:, 1].min() + 0.08


def test_tf_idf():
    evidence = try_text(
        on_text("tf-idf").model(Progress()), "the rain the wind", None, {}, Progress()
    ).evidence
    (step,) = next(each for each in sums_for(evidence) if each.title == "TF-IDF").steps
    assert {row[0]: row[-1] for row in step.rows} == {"word:the": 0, "word:rain": 0.5, "word:wind": 1}


def test_expected_counts():
    def table(**settings):
        run = on_text("expected-counts", settings=settings)
        found = weight_table(run.model(Progress()).tasks[""], np.arange(1), "sports", run, "", Progress())
        return dict(found.numbers), np.abs(weights(run)).sum()

    (tight, small), (loose, large) = table(), table(C=100)
    for each in (tight, loose):
        assert each["empirical"] - each["expected"] == pytest.approx(each["λw"], abs=5e-5)
    assert tight["λw"] == pytest.approx(tight["sports"], abs=0.005)
    assert np.abs(loose["λw"]).sum() < np.abs(tight["λw"]).sum() / 10 and large > 2 * small


def test_two_classes_show_the_whole_weight_that_lambda_multiplies():
    run = on_text("by-hand", weighting="count", settings={"C": 2})
    found = dict(
        weight_table(run.model(Progress()).tasks[""], np.arange(1), "spam", run, "", Progress()).numbers
    )
    assert found["λw"] == pytest.approx(found["w"] / 2) and found["w"] == pytest.approx(
        2 * found["spam"], abs=0.02
    )


def clearly_better(run, other, points):
    """As Compare would say it."""
    found = compare(run, other)
    return found.significant and 100 * found.gain > points


@pytest.mark.parametrize("seed", range(5))
def test_one_sense(seed):
    run = on_text("one-sense", seed=seed)
    counts = run.model(Progress()).tasks[""].parameters.counts[:20]
    assert counts.max(axis=1).sum() > 0.98 * counts.sum()
    assert clearly_better(on_text("one-sense", seed=seed, settings={"vote": "source"}), run, 7)


def test_xor():
    assert on_points("xor").errors(-1)[0] == 0 and on_points("xor", hidden=1).errors(-1)[0] >= 0.2
    line, curve = (train(PRESETS["xor"].points(), Setup.of("svm", degree), Progress()) for degree in (1, 2))
    assert line.errors(-1)[0] >= 0.2 and curve.errors(-1)[0] == 0


@pytest.mark.parametrize("cure", [{"degree": 3}, {"C": 1}])
def test_overfitting(cure):
    free, cured = on_points("overfitting"), on_points("overfitting", **cure)
    assert cured.errors(-1)[0] > free.errors(-1)[0] and cured.errors(-1)[1] < free.errors(-1)[1] - 0.05
    assert not free.warnings


@pytest.mark.parametrize("seed", range(3))
def test_smoothing(seed):
    bare = on_text("smoothing", seed=seed)
    assert np.isinf(weights(bare)).any()
    assert clearly_better(on_text("smoothing", seed=seed, settings={"alpha": 1}), bare, 15)


@pytest.mark.parametrize("seed", range(3))
def test_l1_l2(seed):
    sparse, dense = on_text("l1-l2", seed=seed), on_text("l1-l2", seed=seed, settings={"penalty": "l2"})
    assert (weights(sparse) != 0).mean() < 0.25 and (weights(dense) != 0).all()
    assert abs(sparse.accuracy - dense.accuracy) < 0.03 and not compare(sparse, dense).significant


@pytest.mark.parametrize("learner", ["svm", "naive-bayes", "tree"])
def test_word_order(learner):
    assert on_text("word-order", learner=learner).accuracy == 0.5


@pytest.mark.parametrize("seed", range(3))
def test_word_order_yields_to_bigrams(seed):
    run = on_text("word-order", templates="words,bigrams", seed=seed)
    assert clearly_better(run, on_text("word-order", seed=seed), 40)
    assert weight(run, "bigram:like apples", "apples") > 0 > weight(run, "bigram:not apples", "apples")


def test_prefix():
    both, words = on_text("prefix"), on_text("prefix", templates="target-form")
    whole = weight(both, "target-form:macdonald", "person")
    assert weight(both, "target-shape:mac-", "person") > 2 * whole > 0
    assert weight(both, "target-form:newman", "person") > 2 * whole
    assert weight(words, "target-form:macdonald", "person") > 2 * whole


@pytest.mark.parametrize("seed", range(3))
def test_syntax(seed):
    parsed = on_text("syntax", templates="context-stems,subcat,object-head", seed=seed)
    assert clearly_better(parsed, on_text("syntax", seed=seed), 15)
    # Compare sets the last run against the one before it.
    objects = on_text("syntax", templates="context-stems,object-head", seed=seed)
    assert clearly_better(parsed, objects, 10)
    assert weight(objects, "object-head:years", "jail") > 0 < weight(parsed, "subcat:PP[as]", "function")


def test_viterbi():
    task = on_text("viterbi").model(Progress()).tasks[""]
    chain, (begun, inside, outside) = task.parameters, map(task.classes.index, ("B-person", "I-person", "O"))
    assert chain.pairs[begun, inside] > 0
    assert chain.possible[begun, inside] and not chain.possible[outside, inside]


def test_the_units_of_the_course_keep_its_order():
    assert [lesson for unit in course().values() for lesson in unit] == list(LESSONS)


def test_the_templates_that_a_step_says_to_tick():
    step = LessonStep("The context matters. Tick subcat and “Word pairs”. Then read the words.")
    assert step.templates == ["subcat", "bigrams"]


@pytest.mark.parametrize("protocol", ["k-fold", "hold-out"])
def test_by_hand(protocol):
    run = on_text("by-hand", settings={"protocol": protocol})

    def tried(**typed):
        spam = (
            HandWeight(feature_named(run, "", word, Progress()), "spam", each) for word, each in typed.items()
        )
        return try_weights(run, "", [*first_weights(run, ""), *spam], Progress())

    none, one, three = tried(), tried(Claim=2), tried(claim=2, free=2, prize=2)
    assert none.by_hand.accuracy == none.by_hand.baseline < one.by_hand.accuracy < three.by_hand.accuracy
    assert three.learnt.accuracy < three.whole.accuracy - 0.05 and three.whole.accuracy == run.accuracy
    # Worked out again from the texts: the bias is 1 for ham, and a tie goes to ham.
    mixed = tried(claim=2, free=1, your=0.5)
    for at, row in enumerate(mixed.by_hand.rows):
        words = set(re.findall(r"[a-z']+", run.corpus.texts[row].lower()))
        total = 2 * ("claim" in words) + ("free" in words) + 0.5 * ("your" in words)
        assert mixed.by_hand.labels_at(at) == ("spam" if total > 1 else "ham",)
    assert not set(mixed.by_hand.rows) & set(run.split.test)
    with pytest.raises(WorkbenchError, match="No training document"):
        tried(zzz=1)


def test_the_weights_that_a_learner_finds_for_typed_features_are_scikit_learns():
    linear_model = pytest.importorskip("sklearn.linear_model")
    run, words = on_text("by-hand", settings={"protocol": "hold-out"}), ("claim", "free", "prize")
    trial = try_weights(run, "", [HandWeight(f"word:{each}", "spam", 1) for each in words], Progress())
    texts = [set(re.findall(r"[a-z']+", run.corpus.texts[row].lower())) for row in run.split.train]
    peer = linear_model.LogisticRegression(C=1).fit(
        [[each in text for each in words] for text in texts], run.corpus.y[run.split.train]
    )
    # Ours penalises the bias too.
    assert trial.learnt_weights == pytest.approx(peer.coef_[0], abs=0.1)


@pytest.mark.parametrize("seed", range(4))
def test_polynomial(seed):
    def fitted(**changes):
        return replace(LESSONS["polynomial"].regression, seed=seed, **changes)

    line, cubic, wild, tamed = fitted(), fitted(degree=3), fitted(degree=9), fitted(degree=9, penalty=0.01)
    assert cubic.errors[1] < line.errors[1] < wild.errors[1] and wild.errors[0] < 1e-6
    assert tamed.errors[0] > 0.01 and tamed.errors[1] < wild.errors[1] / 3
    assert np.abs(tamed.curve.coef).max() < np.abs(wild.curve.coef).max() / 10
    assert fitted(degree=9, points=100).errors[1] < 0.3
    assert cubic.curve.coef[::-1] == pytest.approx(np.polyfit(*cubic.training, 3))
    x, y = tamed.training
    ridge = pytest.importorskip("sklearn.linear_model").Ridge(0.01).fit(x[:, None] ** np.arange(1, 10), y)
    assert tamed.curve.coef == pytest.approx([ridge.intercept_, *ridge.coef_])


@pytest.mark.parametrize("protocol", ["k-fold", "hold-out"])
def test_coarse_senses(protocol):
    project = LESSONS["coarse-senses"].project(Progress())
    recipe = project.recipe.with_settings({"protocol": protocol})

    def after(corpus):
        project.edit(corpus, "edit")
        return run_recipe(project.experiment, recipe, Progress())

    into = {"function": "purpose", "enable": "purpose", "enlist": "term", "jail": "term"}
    fine = run_recipe(project.experiment, recipe, Progress())
    coarse, scored = after(rename_classes(project.corpus, into)), fine.evaluation
    pairs = [(fine.corpus.labels[row][0], *scored.labels_at(at)) for at, row in enumerate(scored.rows)]
    merged = np.mean([into.get(truth, truth) == into.get(answer, answer) for truth, answer in pairs])
    assert scored.weakest_class == "function" and min(merged, coarse.accuracy) > fine.accuracy
    assert (
        compare(coarse, fine).gain == pytest.approx(coarse.accuracy - merged) == -compare(fine, coarse).gain
    )
    assert not compare(coarse, fine).significant and coarse.evaluation.baseline > scored.baseline
    # A label that was changed is no merging.
    edited = after(relabel(project.corpus, [int(np.flatnonzero(project.corpus.y == 0)[0])], "term"))
    assert merging_between(fine, edited) is None
    with pytest.raises(WorkbenchError, match="different classes"):
        compare(edited, fine)


@pytest.mark.parametrize("widths", [(2,), (1, 3, 9)])
def test_filters(widths):
    model = on_text("filters", settings={"widths": widths}).model(Progress())
    network = model.tasks[""].parameters
    for liked, other in (("apples", "oranges"), ("oranges", "apples")):
        result = try_text(model, f"I like {liked} but not {other}", None, {}, Progress())
        found, evidence = result.filters, result.evidence
        assert evidence.label == liked and found.words == ["(start)", "i", "like", liked, "but", "not", other]
        # The pooling kernel, which training uses, is a second way to the same numbers.
        x = model.tasks[""].space.transform(evidence.document[0], np.array([0]), Progress())
        assert found.pooled == pytest.approx(network.hidden(x)[0][0], abs=1e-5)
        responses, pooling, scores = sums_for(evidence)[0].steps
        assert scores.rows[-1][2:] == pytest.approx(evidence.scores, abs=1e-4)
        assert sum(getattr(row[2], "value", row[2]) for row in scores.rows[:-1]) == pytest.approx(
            scores.rows[-1][2]
        )
        assert len(responses.rows) == 7 and all(
            row[1] in " ".join(found.words) for row in pooling.rows if row[2]
        )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_same_split(seed):
    bayes, svm, features = (
        on_text("same-split", seed=seed, **choices)
        for choices in (
            {},
            {"learner": "svm"},
            {"learner": "svm", "templates": "context-stems,collocations,subcat"},
        )
    )
    assert bayes.paired_with(svm) and bayes.paired_with(features) and not bayes.split.folds
    assert features.accuracy - svm.accuracy > abs(svm.accuracy - bayes.accuracy)
