"""Time and memory of `workbench predict` on one file as it grows tenfold.

    python benchmarks/streaming.py SHORT_TEXTS [TEXTS [FORMAT...]]

The model is an SVM on the words of SHORT_TEXTS. Each row of the file has an id, a date and one of those
texts, with a word added that no other row has. TEXTS is the larger size, by default ten million.
"""

import csv
import gzip
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil
from arro3.core import Array, DataType, RecordBatch, RecordBatchReader
from arro3.io import write_parquet

import workbench

_ROWS_AT_ONCE = 50_000


def columns(texts: Sequence[str], size: int) -> Iterator[dict[str, list[str]]]:
    for start in range(0, size, _ROWS_AT_ONCE):
        rows = range(start, min(start + _ROWS_AT_ONCE, size))
        yield {
            "id": [f"N{row}" for row in rows],
            "date": [f"2026-{1 + row % 12:02}-05" for row in rows],
            "text": [f"{texts[row % len(texts)]} n{row}" for row in rows],
        }


def write_file(texts: Sequence[str], size: int, path: Path) -> None:
    if path.suffix == ".parquet":
        batches = [
            RecordBatch.from_pydict({name: Array(cells, DataType.string()) for name, cells in some.items()})
            for some in columns(texts, size)
        ]
        write_parquet(RecordBatchReader.from_batches(batches[0].schema, batches), path, compression="snappy")
        return
    how = {"encoding": "utf-8", "newline": ""}
    with gzip.open(path, "wt", 1, **how) if path.suffix == ".gz" else path.open("w", **how) as file:
        writer = csv.writer(file)
        writer.writerow(["id", "date", "text"])
        for some in columns(texts, size):
            writer.writerows(zip(*some.values(), strict=True))


def predict(model: Path, path: Path, size: int) -> tuple[float, float, float]:
    out = path.with_name("labelled.csv")
    return measure(["predict", str(model), str(path), "--out", str(out), "--shares-by", "month"], size)


def measure(command: list[str], size: int) -> tuple[float, float, float]:
    """Seconds by the clock, processor seconds and peak megabytes, from start-up to the shares."""
    start, peak, processor = time.perf_counter(), 0, 0.0
    child = psutil.Popen([sys.executable, "-m", "workbench", *command], stdout=subprocess.PIPE, text=True)
    while child.poll() is None:
        peak, processor = max(peak, child.memory_info().rss), sum(child.cpu_times()[:2])
        time.sleep(0.05)
    if child.returncode or f"Labelled {size:,} documents" not in child.stdout.read():
        sys.exit(f"This failed: workbench {' '.join(command)}")
    return time.perf_counter() - start, processor, peak / 1e6


def main(short_texts: str, largest: str = "10000000", *formats: str) -> None:
    corpus = workbench.read(short_texts)
    print("| File | Texts | Seconds | Processor seconds | Peak MB |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        workbench.train(corpus, "svm", ["words"]).save(model := Path(folder, "model.wbmodel"))
        # The first run may compile kernels.
        write_file(corpus.texts, 20_000, path := Path(folder, "first.csv"))
        predict(model, path, 20_000)
        for ending in formats or ("parquet", "csv.gz", "csv"):
            for size in (int(largest) // 10, int(largest)):
                write_file(corpus.texts, size, path := Path(folder, f"texts.{ending}"))
                figures = " | ".join(f"{each:,.0f}" for each in predict(model, path, size))
                print(f"| `.{ending}` | {size:,} | {figures} |", flush=True)
                path.unlink()


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)
