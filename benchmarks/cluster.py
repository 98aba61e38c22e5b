"""How much of `workbench predict` is left to the user's computer when a cluster does the rest.

    python benchmarks/cluster.py SHORT_TEXTS SCHEDULER

The texts and the model are those of `streaming.py`. Adding workers cannot bring the time below the processor
seconds that are shown, which are those of the command alone.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from streaming import measure, write_file

import workbench

PARTS, TEXTS_A_PART = 10, 30_000


def main(short_texts: str, scheduler: str) -> None:
    corpus, size = workbench.read(short_texts), PARTS * TEXTS_A_PART
    print("| Input | Where | Seconds | Processor seconds | Peak MB |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        workbench.train(corpus, "svm", ["words"]).save(model := Path(folder, "model.wbmodel"))
        write_file(corpus.texts, size, whole := Path(folder, "whole.parquet"))
        (parts := Path(folder, "parts")).mkdir()
        for part in range(PARTS):
            write_file(corpus.texts, TEXTS_A_PART, parts / f"part-{part}.parquet")
        for path, address in ((parts, ""), (parts, scheduler), (whole, scheduler)):
            out = Path(folder, "labelled")
            command = ["predict", str(model), str(path), "--out-dir", str(out), "--scheduler", address]
            figures = " | ".join(f"{each:,.1f}" for each in measure(command, size))
            print(f"| {path.name} | {address or 'this computer'} | {figures} |", flush=True)
            shutil.rmtree(out)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
