"""20 Newsgroups without headers, quotes and footers, beside scikit-learn with its own `remove`.

python benchmarks/cleaning.py 20news-bydate.tar.gz
"""

import sys
import time
from statistics import mean

import peer
from sklearn.datasets import _twenty_newsgroups as newsgroups

import workbench
from workbench.engine.features.text.cleaning import Cleaning

RULES = ("headers", "quotes", "footers")


def removed(text: str) -> str:
    """What `fetch_20newsgroups(remove=RULES)` does, without its download."""
    body = newsgroups.strip_newsgroup_header(text)
    return newsgroups.strip_newsgroup_quoting(newsgroups.strip_newsgroup_footer(body))


def main() -> None:
    corpus = workbench.read(sys.argv[1])
    labels = [own[0] for own in corpus.labels]
    train, test = (
        [row for row, own in enumerate(corpus.parts or ()) if own == part] for part in ("train", "test")
    )
    print("| Cleaned by | Seconds | scikit-learn | Workbench |\n|---|---|---|---|")
    for title, clean in {"nothing": str, "scikit-learn": removed, "Workbench": Cleaning(RULES).apply}.items():
        started = time.perf_counter()
        texts = list(map(clean, corpus.texts))
        cells = [title, f"{time.perf_counter() - started:.1f}"]
        learnt, answers, held = (
            [texts[r] for r in train],
            [labels[r] for r in train],
            [texts[r] for r in test],
        )
        theirs = peer.pipeline().fit(learnt, answers)
        ours = workbench.train(workbench.Corpus.from_texts(learnt, answers))
        for model in (theirs, ours):
            right = [guess == labels[row] for guess, row in zip(model.predict(held), test, strict=True)]
            cells.append(f"{100 * mean(right):.1f}")
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
