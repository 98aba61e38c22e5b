import numpy as np
import pytest
from scipy import sparse

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.explanation.evidence import weigh
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.neural.cnn import CNN, CnnTraining
from workbench.engine.model.top_weights import top_weights
from workbench.engine.projection.representation import hidden_planes, neighbours

COLUMNS, PLACES, BOUNDS = (
    np.array([0, 1, 2, 1, 3, 0, 4]),
    np.float32([1, 3, 4, 5, 6, 1, 1]),
    np.array([0, 5, 7]),
)
Y = np.array([0, 2])


@pytest.fixture
def small():
    X = sparse.csr_matrix((PLACES, COLUMNS, BOUNDS), (2, 5))
    state = CnnTraining(CNN(widths=(1, 3), maps=4, dimensions=3), Dataset(X, Y, ("a", "b", "c")))
    for each in state.weights.values():
        each[:] = np.random.default_rng(each.size).normal(size=each.shape)
    return state


def loss_by_definition(weights):
    total = 0
    for text, label in enumerate(Y):
        span = slice(*BOUNDS[text : text + 2])
        vectors = weights["words"][COLUMNS[span]] + weights["places"][PLACES[span].astype(int)]
        padded, filters = np.vstack([vectors, np.zeros((2, 3))]), weights["filters"].reshape(4, 4, 3)
        windows = [
            [np.einsum("wd,wfd->f", padded[at : at + len(own)], own) for at in range(len(vectors))]
            for own in (filters[:1], filters[1:])
        ]
        hidden = np.maximum(np.max(windows, axis=1).ravel() + weights["filter_bias"][0], 0)
        scores = hidden @ weights["output"] + weights["bias"][0]
        total += np.log(np.exp(scores).sum()) - scores[label]
    return total


def test_the_loss_and_its_gradient(small):
    loss = small.add_gradients(COLUMNS, PLACES, BOUNDS, Y, np.ones((2, 8), np.float32))
    weights = {name: each.astype(float) for name, each in small.weights.items()}
    assert loss == pytest.approx(loss_by_definition(weights), rel=1e-4)
    for name, each in weights.items():
        for at in np.ndindex(each.shape):
            before = loss_by_definition(weights)
            each[at] += 1e-6
            assert small.gradients[name][at] == pytest.approx(
                (loss_by_definition(weights) - before) / 2e-6, abs=2e-3
            )


def test_the_hidden_layer_is_pytorchs(small):
    torch = pytest.importorskip("torch")
    network = small.network
    vectors = torch.tensor(network.vectors(COLUMNS[:5], PLACES[:5])).T[None]
    kernels = torch.tensor(network.filters[4:].reshape(3, 4, 3)).permute(1, 2, 0)
    padded = torch.nn.functional.pad(vectors, (0, 2))
    wanted = torch.conv1d(padded, kernels, torch.tensor(network.filter_bias[0, 4:])).relu().amax(2)
    assert network.hidden(small.dataset.X)[0][0, 4:] == pytest.approx(wanted[0].numpy(), abs=1e-5)


@pytest.fixture(scope="module")
def run():
    return workbench.evaluate(workbench.read("sample:word-order"), "cnn")


def test_it_reads_word_order(run):
    assert run.accuracy > 0.95
    assert workbench.evaluate(run.corpus, "svm", ["words"]).accuracy == 0.5


def test_it_is_saved_and_explained(run, tmp_path):
    model = run.model(Progress())
    model.save(tmp_path / "m.wbmodel")
    texts = ["", "zzz", *run.corpus.texts[:9]]
    assert np.array_equal(workbench.load_model(tmp_path / "m.wbmodel").scores(texts), model.scores(texts))
    text = f"{texts[2]} qqq"
    found = weigh(model, workbench.Corpus.from_texts([text]), Progress())
    assert found.explanation.bias + found.explanation.contributions.sum(axis=0) == pytest.approx(
        found.scores, abs=1e-4
    )
    assert [text[slice(*span)] for span in found.unknown] == ["qqq"] and found.shades
    for phrases in top_weights(model.tasks[""], 3).values():
        assert all(" " in name for name, _ in phrases)


def test_a_target_tells_two_uses_in_one_text_apart():
    texts = [
        f"{a} x y z w {b}"
        for a, b in (("[[a]] p", "a q"), ("a p", "[[a]] q"), ("[[a]] q", "a p"), ("a q", "[[a]] p"))
    ]
    model = workbench.train(
        workbench.Corpus.from_texts(texts * 3, list("pqqp") * 3), "cnn", early_stopping=False
    )
    assert model.predict(texts) == list("pqqp")


@pytest.mark.parametrize("learner", ["mlp", "cnn"])
def test_the_last_picture_is_of_the_trained_network(learner):
    run = workbench.evaluate(workbench.read("sample:spam"), learner, ["words"], split=[70, 15, 15], epochs=4)
    planes = hidden_planes(run, "", True, Progress())
    assert list(planes) == [1, 2, 3, 4] and not np.allclose(planes[1].xy, planes[4].xy)
    assert planes[4].predicted.tolist() == run.evaluation.predicted.tolist()
    assert planes[4].faithfulness > 0.9


def test_training_moves_a_words_neighbours(run):
    word, (before, after) = neighbours(run, run.model(Progress()).tasks[""], "Like", 5)
    assert word == "like" and len(after) == 5 and before != after
