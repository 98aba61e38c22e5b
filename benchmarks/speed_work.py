"""What each contender does in each row of speed.py. Each returns its seconds and what it achieved."""

import functools
import re
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

TARGET_ACCURACY = 0.84
WITHIN = 1e-3
COSTS = {"svm": 1.0, "maxent": 30.0, "multiclass-svm": 1.0}
Result = dict[str, Any]


@dataclass
class Data:
    """The corpus as texts, and as the TF-IDF matrices that `prepare` left in `scratch`."""

    corpus: Path
    scratch: Path

    def texts(self, part: str) -> tuple[list[str], list[str]]:
        (folder,) = self.corpus.glob(f"*{part}")
        files = sorted(folder.glob("*/*"))
        return [file.read_text(encoding="latin-1") for file in files], [file.parent.name for file in files]

    def matrix(self, part: str) -> tuple[Any, Any]:
        return scipy.sparse.load_npz(self.scratch / f"{part}.npz"), np.load(self.scratch / f"{part}.npy")

    def accuracy(self, weights: Any) -> float:
        X, y = self.matrix("test")
        return float(((with_ones(X) @ weights).argmax(axis=1) == y).mean())

    def excess(self, learner: str, weights: Any) -> float:
        """How far above the best known objective these weights are, as a share."""
        return objective(learner, weights, *self.matrix("train")) / _optimum(self, learner) - 1


def prepare(data: Data) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(sublinear_tf=True, dtype=np.float32)
    for part, transform in (("train", vectorizer.fit_transform), ("test", vectorizer.transform)):
        texts, labels = data.texts(part)
        scipy.sparse.save_npz(
            data.scratch / f"{part}.npz", transform(texts).sorted_indices(), compressed=False
        )
        np.save(data.scratch / f"{part}.npy", np.unique(labels, return_inverse=True)[1].astype(np.int32))
    for learner in COSTS:
        weights = _our_weights(learner, *data.matrix("train"), tolerance=1e-5)
        np.save(data.scratch / f"{learner}.npy", objective(learner, weights, *data.matrix("train")))


def _optimum(data: Data, learner: str) -> float:
    return float(np.load(data.scratch / f"{learner}.npy"))


def with_ones(X: Any) -> Any:
    return scipy.sparse.hstack([X, np.ones((X.shape[0], 1), X.dtype)], format="csr")


def objective(learner: str, weights: Any, X: Any, y: Any) -> float:
    """Computed here, with no code of any contender. The last row of the weights is the bias."""
    scores = with_ones(X) @ np.asarray(weights, np.float64)
    own = y[:, None] == np.arange(scores.shape[1])
    excess = scores - scores[own][:, None]
    if learner == "svm":
        loss = np.square(np.maximum(0, 1 - np.where(own, scores, -scores))).sum()
    elif learner == "maxent":
        loss = np.log(np.exp(excess).sum(axis=1)).sum()
    else:
        loss = (excess + ~own).max(axis=1).sum()
    return float(np.square(weights, dtype=np.float64).sum() / 2 + COSTS[learner] * loss)


def timed(work: Callable[[], Any], seconds: float = 8.0) -> tuple[float, Any]:
    """The least wall-clock time of up to five runs, or of as many as begin within `seconds`."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < seconds:
        result = None
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def _texts_to_predictions(data: Data, predict: Callable[[list[str], list[str], list[str]], Any]) -> Result:
    (texts, labels), (tests, answers) = data.texts("train"), data.texts("test")
    predict(texts[::50], labels[::50], tests[::50])
    seconds, predicted = timed(lambda: predict(texts, labels, tests))
    return {"seconds": seconds, "accuracy": float(np.mean(np.array(predicted) == answers))}


def _pipeline(longest: int) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    return make_pipeline(TfidfVectorizer(sublinear_tf=True, ngram_range=(1, longest)), LinearSVC())


def our_texts(data: Data, longest: int) -> Result:
    import workbench

    def predict(texts: list[str], labels: list[str], tests: list[str]) -> list[str]:
        corpus = workbench.Corpus.from_texts(texts, labels)
        return workbench.train(corpus, "svm", ["words", "bigrams"][:longest]).predict(tests)

    return _texts_to_predictions(data, predict)


def sklearn_texts(data: Data, longest: int) -> Result:
    return _texts_to_predictions(
        data, lambda texts, labels, tests: _pipeline(longest).fit(texts, labels).predict(tests)
    )


def fasttext_texts(data: Data, longest: int) -> Result:
    import fasttext

    def words(text: str) -> str:
        return " ".join(re.findall(r"\w\w+", text.lower()))

    def predict(texts: list[str], labels: list[str], tests: list[str]) -> list[str]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "train.txt")
            order = np.random.default_rng(0).permutation(len(texts))
            path.write_text("".join(f"__label__{labels[n]} {words(texts[n])}\n" for n in order), "utf-8")
            # Its defaults, five epochs at a rate of 0.1, learn very little from so few texts.
            model = fasttext.train_supervised(
                str(path), epoch=25, lr=1.0, wordNgrams=longest, thread=1, verbose=0
            )
        return [best[0].removeprefix("__label__") for best in model.predict(list(map(words, tests)))[0]]

    return _texts_to_predictions(data, predict)


def our_folds(data: Data) -> Result:
    import workbench

    def evaluate(texts: list[str], labels: list[str]) -> Any:
        return workbench.evaluate(workbench.Corpus.from_texts(texts, labels), "svm", ["words"], cv=5).accuracy

    texts, labels = data.texts("train")
    evaluate(texts[::50], labels[::50])
    seconds, accuracy = timed(lambda: evaluate(texts, labels))
    return {"seconds": seconds, "accuracy": accuracy}


def sklearn_folds(data: Data) -> Result:
    from sklearn.model_selection import StratifiedKFold, cross_val_score

    texts, labels = data.texts("train")
    pipeline, folds = _pipeline(1), StratifiedKFold(5, shuffle=True, random_state=0)
    seconds, scores = timed(lambda: cross_val_score(pipeline, texts, labels, cv=folds))
    return {"seconds": seconds, "accuracy": float(scores.mean())}


def _our_snapshots(learner: str, X: Any, y: Any, **options: Any) -> Iterator[Any]:
    from workbench.engine.base.progress import Progress
    from workbench.engine.learners import LEARNERS
    from workbench.engine.learners.dataset import Dataset

    problem = Dataset(X, y, tuple(f"{class_id:04}" for class_id in range(y.max() + 1)))
    return LEARNERS[learner]().with_values(options).fit(problem, Progress())


def _our_weights(learner: str, X: Any, y: Any, **options: Any) -> Any:
    *_, last = _our_snapshots(learner, X, y, C=COSTS[learner], **options)
    model = last.parameters()
    return np.vstack([model.weights, model.bias.astype(np.float32)])


def _loosest_fit(
    data: Data, learner: str, fit: Callable[[float], Any], tolerances: Iterable[float]
) -> Result:
    """Time the fit at the first of the tolerances that brings it close enough to the optimum."""
    for tolerance in tolerances:
        first, weights = timed(functools.partial(fit, tolerance), 1e-9)
        if (excess := data.excess(learner, weights)) <= WITHIN:
            break
    seconds = first if first > 8 else min(first, timed(functools.partial(fit, tolerance))[0])
    note = f"tolerance {tolerance:.2g}, {excess:.3%} above the optimum"
    return {"seconds": seconds, "accuracy": data.accuracy(weights), "note": note, "missed": excess > WITHIN}


def _halvings(start: float) -> list[float]:
    return [start / 2**times for times in range(14)]


def our_fit(data: Data, learner: str) -> Result:
    X, y = data.matrix("train")
    return _loosest_fit(
        data, learner, lambda tolerance: _our_weights(learner, X, y, tolerance=tolerance), _halvings(0.032)
    )


def sklearn_fit(data: Data, learner: str) -> Result:
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    X, y = data.matrix("train")
    # Each solver gets the number type that it is fastest with, and the bias as a penalised feature.
    X = with_ones(X if learner == "maxent" else X.astype(np.float64))
    same = {"C": COSTS[learner], "fit_intercept": False, "max_iter": 10_000, "random_state": 0}

    def fit(tolerance: float) -> Any:
        if learner == "maxent":
            return LogisticRegression(tol=tolerance, **same).fit(X, y).coef_.T
        strategy = "ovr" if learner == "svm" else "crammer_singer"
        return LinearSVC(tol=tolerance, multi_class=strategy, dual=True, **same).fit(X, y).coef_.T

    return _loosest_fit(data, learner, fit, _halvings(4e-4 if learner == "maxent" else 1.6))


def liblinear_fit(data: Data, learner: str) -> Result:
    from liblinear import liblinearutil

    X, y = data.matrix("train")
    problem = liblinearutil.problem(y.astype(np.float64), with_ones(X).astype(np.float64))

    def fit(tolerance: float) -> Any:
        solver = 1 if learner == "svm" else 4
        model = liblinearutil.train(problem, f"-q -s {solver} -c {COSTS[learner]} -e {tolerance}")
        weights = np.ctypeslib.as_array(model.w, (model.nr_feature, model.nr_class))
        return weights[:, np.argsort(model.get_labels())]

    return _loosest_fit(data, learner, fit, _halvings(1.6))


def _until_accurate(data: Data, epochs: Iterator[Callable[[Any], Any]]) -> Result:
    """Time the epochs, but not the test after each."""
    X, y = data.matrix("test")
    seconds, start = 0.0, time.perf_counter()
    for epoch, predict in enumerate(epochs, 1):
        seconds += time.perf_counter() - start
        result = {"seconds": seconds, "accuracy": float((predict(X) == y).mean()), "note": f"{epoch} epochs"}
        if result["accuracy"] >= TARGET_ACCURACY:
            return result
        start = time.perf_counter()
    return {**result, "missed": True}


def our_mlp(data: Data) -> Result:
    X, y = data.matrix("train")
    next(_our_snapshots("mlp", X[::50], y[::50]))
    snapshots = _our_snapshots("mlp", X, y, hidden=100)
    return _until_accurate(
        data, (lambda X, now=now: now.parameters().scores(X).argmax(axis=1) for now in snapshots)
    )


def sklearn_mlp(data: Data) -> Result:
    from sklearn.neural_network import MLPClassifier

    X, y = data.matrix("train")
    network = MLPClassifier((100,), random_state=0)
    return _until_accurate(data, (network.partial_fit(X, y, classes=np.unique(y)).predict for _ in range(20)))


def quietly(work: Callable[[Data], Result], data: Data) -> Result:
    with warnings.catch_warnings(action="ignore"):
        return work(data)


def from_checkout(folder: Path, work: Callable[[Data], Result], data: Data) -> Result:
    """The same work, done by the Workbench in another folder."""
    sys.path.insert(0, str(folder))
    import workbench

    assert folder.resolve() in Path(workbench.__file__).resolve().parents
    return work(data)
