"""What each listed encoder scores and how fast it reads, for docs/accuracy.md and the catalogue's rates.

    pip install ".[transformers]"
    python benchmarks/encoders.py CORPORA [few] [banking77] [senseval3] [rates] [peer]

The first run downloads 1.5 GB, and takes about twenty minutes on two cores.
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import workbench
from workbench.engine.base.parallel import thread_count
from workbench.engine.base.progress import Progress
from workbench.engine.features.defaults import default_templates
from workbench.engine.features.embeddings.catalogue import CATALOGUE, SMALL
from workbench.engine.features.embeddings.download import fetch_files
from workbench.engine.features.embeddings.encoder import EncodingOptions, Passage, encoder_for
from workbench.engine.features.templates.embedding import Embedding, Pretrained, TargetEmbedding


def _score(
    train: workbench.Corpus, test: workbench.Corpus, template: Pretrained, learner: str | None = None
) -> float:
    return 100 * workbench.evaluate(train, learner, [*default_templates(train), template], test=test).accuracy


def _banking(folder: Path) -> list[workbench.Corpus]:
    return [workbench.read(folder / f"banking77/{part}.csv") for part in ("train", "test")]


def few(folder: Path) -> Iterator[str]:
    train, test = _banking(folder)
    draws = []
    for random in map(np.random.default_rng, range(3)):
        drawn = [random.choice(np.flatnonzero(train.y == y), 10, replace=False) for y in np.unique(train.y)]
        draws.append(train.take(np.sort(np.concatenate(drawn))))
    for learner in ("svm", "maxent"):
        scores = [_score(each, test, Embedding(), learner) for each in draws]
        yield f"Banking77, ten a class, {learner}: {np.mean(scores):.2f} from {np.round(scores, 2)}"


def banking77(folder: Path) -> Iterator[str]:
    name = "sentence-transformers/all-mpnet-base-v2"
    yield f"Banking77, {name}: {_score(*_banking(folder), Embedding(model=name)):.2f}"


def senseval3(folder: Path) -> Iterator[str]:
    name, stem = "google-bert/bert-base-uncased", folder / "senseval3/EnglishLS"
    train, test = workbench.read(f"{stem}.train"), workbench.read(f"{stem}.test", key=f"{stem}.test.key")
    yield f"Senseval-3, {name}: {_score(train, test, TargetEmbedding(model=name)):.2f}"


def rates(folder: Path) -> Iterator[str]:
    """Without the cache, on short and middling texts. Pieces are reckoned as the estimate reckons them."""
    texts = [*_banking(folder)[0].texts[::20], *workbench.read(folder / "mr").texts[::40]]
    pieces = sum(len(text) / 4.2 + 2 for text in texts)
    for listed in CATALOGUE:
        encoder = encoder_for(fetch_files(listed.name, Progress()))
        list(encoder.vectors([Passage("loaded")], EncodingOptions(2)))
        ways = {"in batches": [list(map(Passage, texts))]}
        if listed == SMALL:
            ways["one by one"] = [[Passage(text)] for text in texts]
        for way, groups in ways.items():
            started = time.perf_counter()
            for group in groups:
                list(encoder.vectors(group, EncodingOptions(2)))
            seconds = time.perf_counter() - started
            yield (
                f"{listed.name}, {way}: {len(texts) / seconds:.0f} texts a second, "
                f"{pieces / seconds / thread_count():.0f} pieces a second for each core"
            )


def peer(folder: Path) -> Iterator[str]:
    """MiniLM beside sentence-transformers on the processor, each with its defaults and no cache."""
    from sentence_transformers import SentenceTransformer

    encoder = encoder_for(fetch_files(SMALL.name, Progress()))
    theirs = SentenceTransformer(SMALL.name, device="cpu")

    def ours(texts: list[str]) -> np.ndarray:
        batches = encoder.vectors(list(map(Passage, texts)), EncodingOptions(2))
        found = {place: vector for batch in batches for place, vector in batch.items()}
        return np.array([found[place] for place in range(len(texts))])

    sentences = list(workbench.read(folder / "mr").texts)
    kinds = {
        "questions": list(_banking(folder)[0].texts[::10]),
        "sentences": sentences[::20],
        # Short enough for one window, since the peer reads no further.
        "paragraphs": [" ".join(sentences[at : at + 4]) for at in range(0, len(sentences), 80)],
    }
    for kind, texts in kinds.items():
        rates, vectors = [], []
        for encode in (ours, theirs.encode):
            encode(texts[:32])
            started = time.perf_counter()
            vectors.append(encode(texts))
            rates.append(len(texts) / (time.perf_counter() - started))
        yield (
            f"{len(texts):,} {kind}: {rates[0]:.0f} texts a second against {rates[1]:.0f}, "
            f"{rates[0] / rates[1]:.1f} times; the vectors differ by {abs(vectors[0] - vectors[1]).max():.0e}"
        )


if __name__ == "__main__":
    parts = {each.__name__: each for each in (few, banking77, senseval3, rates, peer)}
    for part in sys.argv[2:] or parts:
        for line in parts[part](Path(sys.argv[1])):
            print(line, flush=True)
