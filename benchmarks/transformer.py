"""The fine-tuned transformer's scores, times and memory, for docs/accuracy.md.

    pip install ".[transformers]" accelerate
    python benchmarks/transformer.py CORPORA [table] [more] [larger] [trainer] [a row's name ...]

With no names it runs `table`, the three rows that have targets. Each row is `workbench train` with default
settings in a process of its own, timed from its start to its end. The memory is the peak of the sum over that
process and PyTorch's. Wall times mean something only on an idle machine.
"""

import contextlib
import csv
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

import workbench
from workbench.engine.features.embeddings.catalogue import SMALL

LARGER = "distilbert/distilbert-base-uncased"
GROUPS = {
    "table": ("trec", "mr", "wnut"),
    "more": ("sst5", "banking77", "conll2000", "serve"),
    "larger": ("trec-larger",),
}
Rows = list[tuple[str, str]]


class Measured(NamedTuple):
    result: dict[str, Any]
    notes: str
    wall: float
    processor: float
    gigabytes: float

    def cost(self) -> str:
        return f"{self.wall:.0f} s, {self.processor:.0f} processor s, {self.gigabytes:.2f} GB"


def measured(*arguments: object) -> Measured:
    """Run Python with these arguments. It must print one JSON object."""
    started, peak, used = time.perf_counter(), 0, dict[int, float]()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        child = psutil.Popen([sys.executable, *map(str, arguments)], stdout=out, stderr=errors)
        while child.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [child, *child.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                used |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            time.sleep(0.1)
        out.seek(0)
        errors.seek(0)
        if child.returncode:
            raise subprocess.SubprocessError(errors.read())
        wall = time.perf_counter() - started
        return Measured(json.loads(out.readlines()[-1]), errors.read(), wall, sum(used.values()), peak / 1e9)


def _labelled(path: Path) -> Rows:
    corpus = workbench.read(path)
    return [
        (labels[0].partition(":")[0], text) for labels, text in zip(corpus.labels, corpus.texts, strict=True)
    ]


def _written(path: Path, rows: Rows) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("label", "text"), *rows])
    return path


def _divided(rows: Rows, held: int, work: Path) -> list[Path]:
    order = np.random.default_rng(0).permutation(len(rows))
    parts = {"train": np.sort(order[held:]), "held": np.sort(order[:held])}
    return [_written(work / f"{name}.csv", [rows[at] for at in part]) for name, part in parts.items()]


def arguments_of(name: str, folder: Path, work: Path) -> list[object]:
    """The corpus and the test part of a row, as `workbench train` takes them."""
    tokens, more = folder / "tokens", list[object]()
    match name.removesuffix("-larger"):
        case "trec":
            files = ("train_5500.label", "TREC_10.label")
            train, test = (
                _written(work / f"{each}.csv", _labelled(folder / "trec" / each)) for each in files
            )
        case "mr":
            train, test = _divided(_labelled(folder / "mr"), 2000, work)
        case "wnut":
            parts = (tokens / "wnut17train.conll", tokens / "emerging.dev.conll")
            train, test = work / "wnut.conll", tokens / "emerging.test.conll"
            train.write_bytes(b"\n\n".join(each.read_bytes().strip() for each in parts) + b"\n")
        case "sst5":
            train, test, more = (
                folder / "sst5/train.txt",
                folder / "sst5/test.txt",
                ["--set", "order=0,1,2,3,4"],
            )
        case "banking77":
            train, test = folder / "banking77/train.csv", folder / "banking77/test.csv"
        case "conll2000":
            train, test = tokens / "conll2000/train.txt", tokens / "conll2000/test.txt"
        case "serve":
            return [folder / "senses/serve.pos", "--open-test"]
        case _:
            raise SystemExit(f"There is no row {name}.")
    return [train, "--test", test, *more]


def row(name: str, folder: Path, work: Path) -> Iterator[str]:
    command = ["-m", "workbench", "train", *arguments_of(name, folder, work), "--json"]
    larger = ["--set", f"model={LARGER}"] * name.endswith("-larger")
    for title, flags in (("default learner", []), ("transformer", ["--learner", "transformer", *larger])):
        found = measured(*command, *flags)
        main, chosen = found.result["main_score"], found.result["chosen"] | found.result["facts"]
        low, high = (f"{100 * end:.1f}" for end in main["interval"])
        yield (
            f"{name}, {title}: {main['name']} {100 * main['value']:.1f} ({low} to {high}), "
            f"accuracy {100 * found.result['accuracy']:.1f}; {found.cost()}"
        )
    yield f"    {chosen}; it had said: {' '.join(found.notes.split())}"


def against_trainer(folder: Path, work: Path) -> Iterator[str]:
    """On 1,000 of TREC's training questions. Workbench gets more epochs until it is as accurate."""
    train, held = _divided(_labelled(folder / "trec/train_5500.label"), 1000, work)
    theirs = measured(__file__, "--as-trainer", train, held)
    yield f"Trainer: {100 * theirs.result['accuracy']:.1f}; {theirs.cost()}"
    for epochs in range(1, 7):
        flags = ["--learner", "transformer", "--set", f"epochs={epochs}", "--json"]
        ours = measured("-m", "workbench", "train", train, "--test", held, *flags)
        shares = (
            f"{ours.wall / theirs.wall:.2f} of its time, {ours.processor / theirs.processor:.2f} by processor"
        )
        yield f"Workbench, {epochs} epochs: {100 * ours.result['accuracy']:.1f}; {ours.cost()}; {shares}"
        if ours.result["accuracy"] >= theirs.result["accuracy"]:
            return


def as_trainer(train: str, held: str, work: Path) -> None:
    """As the library's guide does it, with the defaults: 3 epochs, batches of 8 and a rate of 5e-5."""
    import transformers

    parts = _labelled(Path(train)), _labelled(Path(held))
    classes = sorted({label for label, _ in parts[0]})
    tokeniser = transformers.AutoTokenizer.from_pretrained(SMALL.name)
    learnt, scored = (
        [{**tokeniser(text, truncation=True), "label": classes.index(label)} for label, text in part]
        for part in parts
    )
    trainer = transformers.Trainer(
        transformers.AutoModelForSequenceClassification.from_pretrained(SMALL.name, num_labels=len(classes)),
        transformers.TrainingArguments(str(work), save_strategy="no", report_to="none", disable_tqdm=True),
        train_dataset=learnt,
        processing_class=tokeniser,
    )
    trainer.train()
    found = trainer.predict(scored)
    print(json.dumps({"accuracy": float(np.mean(found.predictions.argmax(axis=1) == found.label_ids))}))


def main(first: str, *names: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        if first == "--as-trainer":
            as_trainer(*names, work=work)
            return
        for name in (each for given in names or ["table"] for each in GROUPS.get(given, [given])):
            for line in (
                against_trainer(Path(first), work) if name == "trainer" else row(name, Path(first), work)
            ):
                print(line, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
