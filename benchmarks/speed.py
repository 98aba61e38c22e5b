"""Workbench beside scikit-learn, LIBLINEAR and fastText on 20 Newsgroups. Prints the table of docs/speed.md.

    pip install ".[bench]"
    python benchmarks/speed.py FOLDER [--rows svm,maxent] [--contenders Workbench,scikit-learn]
                               [--earlier CHECKOUT]

FOLDER holds 20news-bydate-train and 20news-bydate-test. Each measurement has its own process and
all the cores. CHECKOUT is another revision of Workbench, which joins the rows that start from texts.
"""

import argparse
import multiprocessing
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import speed_work as work

OURS, SKLEARN, LIBLINEAR, FASTTEXT = "Workbench", "scikit-learn", "LIBLINEAR", "fastText"
MODULES = {OURS: "workbench", SKLEARN: "sklearn", LIBLINEAR: "liblinear", FASTTEXT: "fasttext"}
Works = dict[str, Callable[..., work.Result]]


def _given(works: Works, **arguments: Any) -> Works:
    return {contender: partial(each, **arguments) for contender, each in works.items()}


_TEXTS: Works = {OURS: work.our_texts, SKLEARN: work.sklearn_texts, FASTTEXT: work.fasttext_texts}
_FITS: Works = {OURS: work.our_fit, SKLEARN: work.sklearn_fit}
_SVM_FITS = {**_FITS, LIBLINEAR: work.liblinear_fit}
ROWS: dict[str, tuple[str, Works]] = {
    "words": ("Texts to predictions, words", _given(_TEXTS, longest=1)),
    "bigrams": ("Texts to predictions, words and bigrams", _given(_TEXTS, longest=2)),
    "svm": ("SVM fit", _given(_SVM_FITS, learner="svm")),
    "maxent": ("MaxEnt fit", _given(_FITS, learner="maxent")),
    "multiclass-svm": ("Crammer-Singer fit", _given(_SVM_FITS, learner="multiclass-svm")),
    "mlp": ("MLP to 84%", {OURS: work.our_mlp, SKLEARN: work.sklearn_mlp}),
    "folds": ("5-fold cross-validation from texts", {OURS: work.our_folds, SKLEARN: work.sklearn_folds}),
}


def _peak_megabytes() -> float:
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    return (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    )


def _measure(each: Callable[..., work.Result], data: work.Data) -> work.Result:
    return {**work.quietly(each, data), "megabytes": _peak_megabytes()}


def _alone(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _line(title: str, contender: str, result: work.Result, ours: work.Result | None) -> str:
    ratio = f"{result['seconds'] / ours['seconds']:.1f}" if ours and contender != OURS else ""
    note = result.get("note", "") + ("; never reached the goal" if result.get("missed") else "")
    figures = f"{result['seconds']:.2f} | {ratio} | {result['accuracy']:.1%} | {result['megabytes']:,.0f}"
    return f"| {title} | {contender} | {figures} | {note} |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", default=",".join(ROWS), help="default: %(default)s")
    parser.add_argument("--contenders", default=",".join(MODULES), help="default: %(default)s")
    parser.add_argument("--earlier", type=Path, metavar="CHECKOUT")
    arguments = parser.parse_args()
    rows, contenders = arguments.rows.split(","), arguments.contenders.split(",")
    if unknown := (set(rows) - set(ROWS)) | (set(contenders) - set(MODULES)):
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    if any(len(list(arguments.folder.glob(f"*{part}"))) != 1 for part in ("train", "test")):
        parser.error(f"{arguments.folder} must hold 20news-bydate-train and 20news-bydate-test")
    print("| Work | Contender | Seconds | Times ours | Accuracy | Peak MB | Stopped at |")
    print("|---|---|--:|--:|--:|--:|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        data = work.Data(arguments.folder, Path(scratch))
        if set(rows) & {"mlp", *work.COSTS}:
            _alone(work.prepare, data)
        for row in rows:
            title, works = ROWS[row]
            results: dict[str, work.Result] = {}
            for contender in (name for name in works if name in contenders):
                if find_spec(MODULES[contender]) is None:
                    print(f"| | {contender} | | | | | not installed |")
                    continue
                results[contender] = _alone(_measure, works[contender], data)
                print(_line(title, contender, results[contender], results.get(OURS)), flush=True)
                title = ""
            if arguments.earlier and row in ("words", "bigrams", "folds"):
                earlier = _alone(_measure, partial(work.from_checkout, arguments.earlier, works[OURS]), data)
                print(_line("", arguments.earlier.name, earlier, results.get(OURS)), flush=True)


if __name__ == "__main__":
    main()
