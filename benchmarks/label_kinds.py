"""Several labels a text, and ordered labels: the figures in docs/accuracy.md and docs/speed.md.

python benchmarks/label_kinds.py CORPORA [reuters|cooking|ordered|speed|memory ...]
"""

import resource
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import workbench


def _reuters(folder: Path) -> tuple[workbench.Corpus, workbench.Corpus]:
    corpus = workbench.read(folder / "reuters.tar.gz")
    test = np.array(corpus.parts) == "test"
    return corpus.take(np.flatnonzero(~test)), corpus.take(np.flatnonzero(test))


def _figures(run: workbench.Run) -> str:
    every = {"accuracy": run.accuracy, "macro_f1": run.macro_f1, **run.figures}
    return ", ".join(f"{name} {value:.4f}" for name, value in every.items()) + f"; {run.seconds:.1f} s"


def reuters(folder: Path) -> Iterator[str]:
    train, test = _reuters(folder)
    yield f"Reuters: {_figures(workbench.evaluate(train, test=test))}"


def cooking(folder: Path) -> Iterator[str]:
    corpus = workbench.read(folder / "formats" / "cooking.stackexchange.txt")
    train, test = map(corpus.take, np.split(np.arange(len(corpus)), [-3000]))
    yield f"Cooking: {_figures(workbench.evaluate(train, test=test))}"


def ordered(folder: Path) -> Iterator[str]:
    train, test = (workbench.read(folder / "sst5" / name) for name in ("train.txt", "test.txt"))
    yield f"SST-5: {_figures(workbench.evaluate(train, test=test, order='0,1,2,3,4'))}"


def speed(folder: Path) -> Iterator[str]:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MultiLabelBinarizer
    from sklearn.svm import LinearSVC

    train, test = _reuters(folder)

    def ours() -> None:
        workbench.train(workbench.Corpus.from_texts(train.texts, train.labels), threshold=0).predict(
            test.texts
        )

    def theirs() -> None:
        pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), OneVsRestClassifier(LinearSVC()))
        pipeline.fit(train.texts, MultiLabelBinarizer().fit_transform(train.labels)).predict(test.texts)

    seconds = np.zeros((6, 2))
    for turn, side in np.ndindex(seconds.shape):
        start = time.perf_counter()
        (ours, theirs)[side]()
        seconds[turn, side] = time.perf_counter() - start
    mine, other = np.median(seconds[1:], axis=0)
    yield f"Reuters, texts to predictions: {mine:.2f} s against {other:.2f} s, {other / mine:.1f} times"


def memory(folder: Path) -> Iterator[str]:
    """Run it alone, since the peak is the process's."""
    chance = np.random.default_rng(0)
    labels = chance.zipf(1.2, (100_000, 3)) % 1000
    words = np.hstack(
        [labels * 50 + chance.integers(50, size=labels.shape), chance.zipf(1.3, (100_000, 20)) % 50_000]
    )
    corpus = workbench.Corpus.from_texts(
        [" ".join(f"w{word}" for word in row) for row in words], labels.tolist()
    )
    for templates in (None, ["words"]):
        try:
            said = _figures(workbench.evaluate(corpus, templates=templates))
        except workbench.WorkbenchError as error:
            said = str(error)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        yield f"{templates or 'defaults'}: {said}; peak {peak:.1f} GB"


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for name in sys.argv[2:] or ("reuters", "cooking", "ordered", "speed"):
        for line in globals()[name](Path(sys.argv[1])):
            print(line, flush=True)
