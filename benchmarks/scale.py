"""Time and memory of a default run as the corpus grows tenfold.

    python benchmarks/scale.py NEWSGROUPS SHORT_TEXTS

A larger corpus is made of altered copies: in each, a fifth of the words are dropped and one in fifty is
respelt, so that the texts are distinct and the vocabulary keeps growing.
"""

import csv
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import workbench


def write_copies(corpus: workbench.Corpus, size: int, path: Path) -> None:
    chance = random.Random(0).random
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["label", "text"])
        for number in range(size):
            copy, row = divmod(number, len(corpus))
            kept = [
                word if draw > 0.02 else f"{word}x{copy}"
                for word in corpus.texts[row].split()
                if (draw := chance()) < 0.8
            ]
            writer.writerow([corpus.labels[row][0], " ".join([*kept, f"n{number}"])])


def train(path: Path) -> tuple[float, float]:
    """Seconds and peak gigabytes of `workbench train`, from the file to the score."""
    start, peak = time.perf_counter(), 0
    child = psutil.Popen([sys.executable, "-m", "workbench", "train", str(path)], stdout=subprocess.DEVNULL)
    while child.poll() is None:
        peak = max(peak, child.memory_info().rss)
        time.sleep(0.02)
    if child.returncode:
        sys.exit(f"Training on {path.name} failed.")
    return time.perf_counter() - start, peak / 1e9


def main(newsgroups: str, short_texts: str) -> None:
    print("| Corpus | Documents | Time | Peak memory | Against linear: time, memory |\n|---|---|---|---|---|")
    for name, source, size in (("Long texts", newsgroups, 188_460), ("Short texts", short_texts, 1_000_000)):
        corpus, figures = workbench.read(source), []
        for documents in (size // 10, size):
            with tempfile.TemporaryDirectory() as folder:
                write_copies(corpus, documents, path := Path(folder) / "corpus.csv")
                figures.append(train(path))
            growth = ", ".join(
                f"{now / first / 10:.2f}" for now, first in zip(figures[-1], figures[0], strict=True)
            )
            seconds, gigabytes = figures[-1]
            cells = (
                name,
                f"{documents:,}",
                f"{seconds:.1f} s",
                f"{gigabytes:.2f} GB",
                growth * (documents == size),
            )
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
