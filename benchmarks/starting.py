"""How long `workbench predict` takes on one text, from start to end, beside another revision of Workbench.

    python benchmarks/starting.py SMS_CORPUS [CHECKOUT]

Each revision trains a default model of its own, and the two take turns.
"""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPEATS = 9


def seconds(checkout: Path, folder: str, *arguments: str) -> float:
    command, environment = [sys.executable, "-m", "workbench", *arguments], {"PYTHONPATH": str(checkout)}
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, check=True)
    return time.perf_counter() - start


def main(corpus: str, *others: str) -> None:
    checkouts = [Path(__file__).resolve().parents[1], *(Path(each).resolve() for each in others)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "one.txt").write_text("Call now to claim your free prize\n", encoding="utf-8")
        for number, checkout in enumerate(checkouts):
            # As an installation would.
            compileall.compile_dir(checkout / "workbench", quiet=2)
            seconds(checkout, folder, "train", os.path.abspath(corpus), "--out", f"{number}.wbmodel")
        turns = [
            [seconds(each, folder, "predict", f"{n}.wbmodel", "one.txt") for n, each in enumerate(checkouts)]
            for _ in range(REPEATS)
        ]
    for checkout, times in zip(checkouts, zip(*turns, strict=True), strict=True):
        print(f"{checkout.name}: a median of {statistics.median(times):.2f} s, at best {min(times):.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)
