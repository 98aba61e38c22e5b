import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.special import logsumexp, softmax
from seqeval.metrics import classification_report, f1_score

import workbench
from workbench.cli.dispatch import dispatch
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Cancelled, Progress
from workbench.engine.comparison.two_runs import compare
from workbench.engine.corpus.entities import bracketed, entities, possible_pairs
from workbench.engine.evaluation.entity_errors import entity_errors, scores_by_type
from workbench.engine.evaluation.intervals import inflation
from workbench.engine.explanation.evidence import held_out_evidence
from workbench.engine.learners.dataset import Dataset, Inputs
from workbench.engine.learners.sequence.chain import ChainTraining
from workbench.engine.learners.sequence.structured_perceptron import StructuredPerceptron
from workbench.engine.learners.solvers.lattice import crf_steps

TAGGERS = ("crf", "structured-perceptron")
BIO, BIOES = ("B-x", "I-x", "O"), ("B-x", "E-x", "I-x", "O", "S-x")


@pytest.fixture(scope="module")
def names():
    return workbench.read("sample:names")


def random_chain(seed, classes, joined):
    """Of one sentence of four tokens."""
    draw = np.random.default_rng(seed)
    X = sparse.csr_matrix((draw.random((4, 6)) < 0.6).astype(np.float32))
    y = np.array(
        [classes.index(each) for each in ("O", "B-x", "I-x", "E-x" if "E-x" in classes else "O")], np.int32
    )
    dataset = Dataset(X, y, classes, sentences=np.zeros(4, int), columns={"t": range(2, 5)})
    state = ChainTraining(dataset, "t" * joined, summed=True)
    for each in (state.table[:, : len(classes)], state.live.pairs, state.live.joined):
        each[:] = draw.normal(size=each.shape)
    return dataset, state


def current(state):
    return state.chain(state.table, state.live.pairs, state.live.joined)


def every_path(chain, X):
    dense, count = X.toarray(), len(chain.bias)
    for path in itertools.product(range(count), repeat=len(dense)):
        steps = list(itertools.pairwise([count, *path, count]))
        if all(chain.possible[step] for step in steps):
            yield (
                path,
                sum(
                    x @ chain.weights[:, b]
                    + chain.bias[b]
                    + chain.pairs[a, b]
                    + x[2 : 2 + len(chain.joined)] @ chain.joined[:, a, b]
                    for x, (a, b) in zip(dense, steps, strict=False)
                ),
            )


@pytest.mark.parametrize(
    ("seed", "classes", "joined"), list(itertools.product(range(3), (BIO, BIOES), (0, 1)))
)
def test_the_lattice_agrees_with_enumeration(seed, classes, joined):
    dataset, state = random_chain(seed, classes, joined)
    chain = current(state)
    paths, totals = map(np.array, zip(*every_path(chain, dataset.X), strict=True))
    through = paths[:, :, None] == np.arange(len(classes))
    scores, best = chain.tag(dataset.inputs)
    assert best.tolist() == paths[totals.argmax()].tolist()
    assert softmax(scores, axis=1) == pytest.approx(np.tensordot(softmax(totals), through, 1), abs=1e-5)
    own = totals[(paths == dataset.y).all(axis=1)][0]
    assert chain.loss(dataset.inputs, dataset.y) == pytest.approx(logsumexp(totals) - own, abs=1e-4)
    scores = replace(chain, summed=False).tag(dataset.inputs)[0]
    wanted, reached = np.where(through, totals[:, None, None], -np.inf).max(axis=0), through.any(axis=0)
    gaps = scores - scores.max(axis=1, keepdims=True)
    assert gaps[reached] == pytest.approx((wanted - totals.max())[reached], abs=1e-4)


@pytest.mark.parametrize("joined", [0, 1])
def test_a_crf_step_is_the_gradient(joined):
    dataset, state = random_chain(0, BIO, joined)
    arrays, gradients = (state.table[:, :3], state.live.pairs, state.live.joined), []
    for each in arrays:
        gradients.append(np.zeros(each.shape))
        for at in np.ndindex(each.shape):
            kept = each[at]
            for side in (-1, 1):
                each[at] = kept + side * 0.01
                gradients[-1][at] += side * current(state).loss(dataset.inputs, dataset.y) / 0.02
            each[at] = kept
    before = [each.copy() for each in arrays]
    crf_steps(np.array([0]), np.array([False]), 1.0, *state.data, state.table, np.zeros((3, 3)))
    for old, new, slope in zip(before, arrays, gradients, strict=True):
        assert old - new == pytest.approx(slope, abs=2e-3)


def test_the_previous_label_decides_what_no_feature_can():
    X = sparse.csr_matrix(np.tile(np.float32([[1, 0], [0, 1], [0, 1], [0, 1]]), (3, 1)))
    dataset = Dataset(X, np.int32([0, 1] * 6), ("a", "b"), sentences=np.arange(12) // 4)
    chain = StructuredPerceptron(epochs=50).solve(dataset, Progress())
    assert chain.tag(Inputs(X[:4], np.zeros(4, int)))[1].tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("prefixes", ["BI", "BIES", "BILU"])
def test_entities_agree_with_seqeval(prefixes):
    classes, draw = ["O", *(f"{a}-{b}" for a in prefixes for b in "xy")], np.random.default_rng(0)
    truth = draw.integers(len(classes), size=600)
    said = np.where(draw.random(600) < 0.3, draw.integers(len(classes), size=600), truth)
    real, claimed = (entities(each, classes, np.arange(600) // 6) for each in (truth, said))
    # seqeval's lenient reading knows L and U as E and S.
    spelt = np.array([name.replace("L-", "E-").replace("U-", "S-") for name in classes])
    lists = [spelt[each].reshape(-1, 6).tolist() for each in (truth, said)]
    assert 2 * len(real & claimed) / (len(real) + len(claimed)) == pytest.approx(f1_score(*lists))
    types, scores = scores_by_type(real, claimed)
    report = classification_report(*lists, output_dict=True)
    assert scores.f1 == pytest.approx([report[name]["f1-score"] for name in types])


def test_what_may_follow_what():
    assert possible_pairs(BIO).astype(int).tolist() == [
        [1, 1, 1, 1],
        [1, 1, 1, 1],
        [1, 0, 1, 1],
        [1, 0, 1, 1],
    ]
    assert possible_pairs(("B-x", "L-x", "O", "U-x"))[0].tolist() == [False, True, False, False, False]


def test_the_four_kinds_of_error():
    real = {(0, 1, "a"), (3, 3, "a"), (5, 5, "a"), (9, 9, "a")}
    claimed = {(0, 0, "a"), (3, 3, "b"), (7, 7, "a"), (9, 9, "a")}
    assert [each.kind for each in entity_errors(real, claimed)] == [
        "wrong boundary",
        "wrong type",
        "missed",
        "false",
    ]
    assert bracketed(["a", "b", "c"], ["B-x", "I-x", "O"]) == "[x a b] c"
    assert bracketed(["a", "b"], ["N", "V"]) == "a/N b/V"


def test_a_sentence_is_the_unit_of_noise(names):
    assert inflation(np.repeat([1.0, -1.0], 5), np.arange(10) // 5) == 5
    ours, theirs = (workbench.evaluate(names, each) for each in ("crf", "majority"))
    assert compare(ours, theirs).inflation > 1


def test_no_option_changes_the_default_learner(names):
    assert workbench.train(names, epochs=2).recipe.learner.name == "crf"
    with pytest.raises(workbench.WorkbenchError, match='no option "loss" with crf'):
        workbench.train(names, loss="hinge")
    assert "local-context" in workbench.train(names, "svm", C=2).recipe.template_names


@pytest.mark.parametrize(
    ("learner", "sample"), [("crf", "spam"), ("structured-perceptron", "plant"), ("cnn", "names")]
)
def test_the_wrong_kind_of_corpus_is_refused(learner, sample):
    with pytest.raises(WorkbenchError, match="this corpus has"):
        workbench.train(workbench.read(f"sample:{sample}"), learner)


@pytest.mark.parametrize("learner", TAGGERS)
def test_a_tagger_is_saved_and_tags_raw_sentences(learner, names, tmp_path, capsys):
    model, file = workbench.train(names, learner, joined="token-shapes"), tmp_path / "m.wbmodel"
    model.save(file)
    assert np.array_equal(workbench.load_model(file).scores(names), model.scores(names))
    (raw := tmp_path / "raw.txt").write_text(f"{names.texts[0]}\nŽofia пришла.\n", encoding="utf-8")
    assert dispatch(["predict", str(file), str(raw), "--json", "--explain"]) == 0
    first, second = json.loads(capsys.readouterr().out)["predictions"]
    assert [label for _, label in first["tokens"]] == [
        each[0] for each in names.labels[: len(first["tokens"])]
    ]
    assert [word for word, _ in second["tokens"]] == ["Žofia", "пришла", "."]
    assert first["bias"] + sum(first["contributions"].values()) == pytest.approx(
        first["scores"][first["tokens"][0][1]]
    )
    assert dispatch(["predict", str(file), str(raw), "--out", str(tmp_path / "out.conll")]) == 0
    again = workbench.read(tmp_path / "out.conll")
    assert [each[0] for each in again.labels] == [label for _, label in first["tokens"] + second["tokens"]]


def test_l1_gives_a_small_model(names):
    kept = [
        np.count_nonzero(workbench.train(names, "crf", penalty=each, C=1).tasks[""].parameters.weights)
        for each in ("l1", "l2")
    ]
    assert 0 < kept[0] < kept[1] / 4


def test_a_token_is_explained_within_its_sentence(names):
    run = workbench.evaluate(names)
    for at in (1, 2, 9):
        found = held_out_evidence(run, int(run.evaluation.rows[at]), Progress())
        assert found.scores == pytest.approx(run.evaluation.scores[at], abs=1e-4)
        assert found.explanation.bias + found.explanation.contributions.sum(axis=0) == pytest.approx(
            found.scores
        )
        assert (
            found.explanation.features[0] == f"previous label: {found.tagging.labels[found.tagging.at - 1]}"
        )


@pytest.mark.parametrize(("learner", "sample"), [*((each, "names") for each in TAGGERS), ("cnn", "spam")])
def test_training_can_be_cancelled(learner, sample):
    run = workbench.evaluate(workbench.read(f"sample:{sample}"), learner, epochs=2)
    dataset, progress = run.experiment.dataset(run.recipe, run.split.train, Progress())[1], Progress()
    snapshots = run.learner.fit(dataset, progress)
    next(snapshots)
    progress.cancel()
    with pytest.raises(Cancelled):
        next(snapshots)
