import numpy as np
import pytest
import scipy.sparse

from workbench.engine.base.progress import Progress
from workbench.engine.learners import LEARNERS
from workbench.engine.learners.dataset import Dataset


def _dataset_of(rows, y, **details):
    y = np.asarray(y, np.int32)
    X = scipy.sparse.csr_matrix(np.asarray(rows, np.float32))
    return Dataset(X, y, tuple(f"c{class_id:02}" for class_id in range(y.max() + 1)), **details)


@pytest.fixture
def dataset_of():
    return _dataset_of


@pytest.fixture
def noisy():
    """Sparse values from 0 to 1, in uneven classes that no line separates."""

    def make(classes, rows=240, features=12, seed=0, **details):
        random = np.random.default_rng(seed)
        values = random.random((rows, features)) * (random.random((rows, features)) < 0.4)
        scores = values @ random.normal(0, 1.5, (features, classes)) + random.gumbel(size=(rows, classes))
        y = scores.argmax(axis=1)
        y[: 5 * classes] = np.arange(5 * classes) % classes
        return _dataset_of(values, y, **details)

    return make


@pytest.fixture
def fit():
    """Trains a learner to the end, and gives its last snapshot."""

    def last_snapshot(name, dataset, **options):
        *_, last = LEARNERS[name](**options).fit(dataset, Progress())
        return last

    return last_snapshot


@pytest.fixture
def accuracy():
    return lambda model, dataset: (model.decide(model.scores(dataset.X)) == dataset.y).mean()
