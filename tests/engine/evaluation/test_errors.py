"""Confusion, slices, thresholds and calibration, against scikit-learn and worked examples."""

import numpy as np
import pytest
from sklearn import metrics as oracle
from sklearn.calibration import calibration_curve

import workbench
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.evaluation.calibration import Reliability
from workbench.engine.evaluation.confusion import Confusion, cell_members
from workbench.engine.evaluation.slices import LENGTH, scores_by, slice_fields
from workbench.engine.evaluation.thresholds import Sweep, class_sweep, short_threshold
from workbench.engine.explanation.contrast import cell_contrast
from workbench.engine.explanation.evidence import SHADED_CHARACTERS, held_out_evidence, weigh
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.held_out import held_out_probabilities, model_that_scored, scored
from workbench.engine.runs.run import run_recipe


def run_of(corpus, **settings):
    recipe = Recipe.default(corpus).with_templates(["words"]).with_settings(settings)
    return run_recipe(Experiment(corpus), recipe, Progress())


@pytest.fixture(scope="module")
def topics():
    return run_of(workbench.read("sample:topics"))


@pytest.fixture(scope="module")
def spam():
    return run_of(workbench.read("sample:spam"))


def test_the_matrix_is_scikit_learns_and_its_cells_hold_their_documents(topics):
    found = topics.evaluation
    confusion = Confusion.of(found)
    assert np.array_equal(confusion.counts, oracle.confusion_matrix(found.truth, found.predicted))
    counts = [count for _, count in confusion.mistakes()]
    assert counts == sorted(counts, reverse=True)
    assert sum(counts) == len(cell_members(found, None)) == (~found.correct).sum() > 0
    cell, count = confusion.mistakes()[0]
    assert confusion.class_ids[confusion.most_confused(2)].tolist() == list(cell)
    members = cell_members(found, cell)
    assert len(members) == count and set(found.predicted[members]) == {cell[1]}
    ranked = np.sort(found.scores[cell_members(found, None)], axis=1)
    assert (np.diff(ranked[:, -1] - ranked[:, -2]) <= 1e-6).all()


def test_a_cell_is_set_apart_by_the_word_that_misled_it():
    texts = [f"sun warm day {n}" for n in range(60)] + [f"snow cold night {n}" for n in range(60)]
    texts += [f"snow cold day {n}" for n in range(100, 106)]
    run = run_of(Corpus.from_texts(texts, ["summer"] * 60 + ["winter"] * 60 + ["summer"] * 6), C=0.01)
    contrasts = cell_contrast(run, run.evaluation, "", (0, 1), Progress())
    assert {(each.feature, each.inside, each.outside) for each in contrasts} == {
        ("word:snow", 1, 0),
        ("word:cold", 1, 0),
    }


def test_slices_cover_every_document_once():
    texts = [f"{'good' if n % 2 else 'bad'} {'x' * n}" for n in range(120)]
    labels = ["ab"[n % 2 if n % 10 else 1] for n in range(120)]
    corpus = Corpus.from_texts(
        texts, labels, fields={"source": ["clean" if n % 10 else "" for n in range(120)]}
    )
    found = run_of(corpus).evaluation
    assert slice_fields(corpus) == ["source", LENGTH]
    assert [(each.value, each.evaluation.accuracy) for each in scores_by(found, "source", Progress())] == [
        ("clean", 1),
        ("(blank)", 0),
    ]
    ranges = scores_by(found, LENGTH, Progress())
    assert len(ranges) == 5
    assert sorted(np.concatenate([each.members for each in ranges])) == list(range(len(found)))


@pytest.mark.parametrize("seed", range(5))
def test_curves_agree_with_scikit_learn_despite_ties(seed):
    random = np.random.default_rng(seed)
    positive = random.random(300) < 0.3
    scores = np.round(random.normal(positive * 1.0), 1)
    sweep = Sweep.of(scores, positive)
    assert sweep.area_under_roc == pytest.approx(oracle.roc_auc_score(positive, scores))
    assert sweep.average_precision == pytest.approx(oracle.average_precision_score(positive, scores))
    for cut in range(len(sweep.thresholds)):
        flagged = scores > short_threshold(sweep, cut, scores)
        assert (sweep.hits[cut], sweep.false_alarms[cut]) == (
            (flagged & positive).sum(),
            (flagged & ~positive).sum(),
        )


def test_infinite_scores_give_finite_thresholds():
    sweep = Sweep.of(np.array([np.inf, 1, 0, -np.inf]), np.array([True, True, False, False]))
    assert np.isfinite(sweep.thresholds).all() and sweep.area_under_roc == 1


def test_losing_at_most_a_share_of_either_class():
    sweep = Sweep.of(np.arange(8.0), np.array([0, 0, 1, 0, 1, 0, 1, 1], dtype=bool))
    assert [sweep.thresholds[sweep.losing_at_most(share)] for share in (0, 0.25, 1)] == [5.5, 3.5, 1.5]
    assert [sweep.thresholds[sweep.losing_at_most(share, True)] for share in (0, 0.25)] == [1.5, 3.5]


def test_a_chosen_threshold_does_what_it_promised_and_is_saved(spam, tmp_path):
    sweep = class_sweep(spam.evaluation, 1)
    cut = sweep.losing_at_most(0, of_positives=True)
    threshold = short_threshold(sweep, cut, spam.evaluation.scores[:, 1])
    again = run_recipe(spam.experiment, spam.recipe.with_settings({"threshold": threshold}), Progress())
    assert Confusion.of(again.evaluation).counts[:, 1].tolist() == [sweep.false_alarms[cut], sweep.positives]
    again.model(Progress()).save(tmp_path / "m.wbmodel")
    assert workbench.load_model(tmp_path / "m.wbmodel").recipe.decision.threshold == threshold


def test_reliability_is_scikit_learns(spam):
    found = spam.evaluation
    probabilities = held_out_probabilities(spam, found, Progress())
    bins = Reliability.of(probabilities[:, 1], found.truth == 1)
    observed, claimed = calibration_curve(found.truth, probabilities[:, 1], n_bins=10)
    assert bins.observed == pytest.approx(observed) and bins.claimed == pytest.approx(claimed)
    row = int(found.rows[7])
    own = model_that_scored(spam, row, Progress()).predict_proba([spam.corpus.texts[row]])
    assert probabilities[7] == pytest.approx(own[0], abs=1e-5)


def test_evidence_comes_from_the_fold_that_held_the_document_out(topics):
    found, classes = topics.evaluation, topics.corpus.classes
    for at in cell_members(found, None)[:4]:
        evidence = held_out_evidence(topics, int(found.rows[at]), Progress())
        assert evidence.scores == pytest.approx(found.scores[at], abs=1e-5)
        assert (evidence.label, evidence.rival) == (classes[found.predicted[at]], classes[found.truth[at]])


@pytest.mark.parametrize("learner", ["svm", "maxent", "naive-bayes", "perceptron", "nbsvm"])
def test_shades_and_bias_add_up_to_the_margin(learner):
    corpus = workbench.read("sample:spam")
    model = workbench.train(corpus, learner=learner, templates=["words", "bigrams"])
    text = "😀 Call now to claim your free prize, zzyzx free"
    evidence = weigh(model, Corpus.from_texts([text]), Progress())
    explanation = evidence.explanation
    assert explanation.bias + explanation.contributions.sum(axis=0) == pytest.approx(
        evidence.scores, abs=1e-9
    )
    shaded = sum(shade.weight for shade in evidence.shades)
    assert shaded + np.diff(explanation.bias)[0] == pytest.approx(np.diff(evidence.scores)[0])
    assert "zzyzx" in [text[slice(*span)] for span in evidence.unknown]


def test_a_long_text_is_scored_whole_and_shaded_in_part(spam):
    model, text = spam.model(Progress()), "see you at home " * 2000 + "claim your prize"
    evidence = weigh(model, Corpus.from_texts([text]), Progress())
    assert "word:prize" in evidence.explanation.features
    assert 0 < evidence.shades[-1].end <= SHADED_CHARACTERS


def test_a_run_with_no_score_says_so():
    with pytest.raises(WorkbenchError, match="trained on all its documents"):
        scored(run_of(Corpus.from_texts(["a", "b"], "xy")))


def test_dates_fall_into_periods_and_a_field_of_unique_values_does_not_come_first():
    days = [f"2024-{1 + n // 40:02}-{1 + n % 28:02} 10:{n % 60:02}:00" for n in range(120)]
    corpus = Corpus.from_texts(
        [f"{'good' if n % 2 else 'bad'} {n}" for n in range(120)],
        "ab" * 60,
        fields={"created": ["", *days[1:]], "team": "xyz" * 40},
    )
    assert slice_fields(corpus) == ["team", "created", LENGTH]
    found = run_of(corpus).evaluation
    periods = scores_by(found, "created", Progress())
    assert [each.value for each in periods][-3:] == ["2024-01", "2024-02", "2024-03"]
    assert sum(len(each.members) for each in periods) == len(found)
