"""`workbench predict`."""

import json
from collections import deque
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from workbench.cli.flags import AsJson, CorpusPaths, ModelPath, Reading, destination, out_option, with_groups
from workbench.cli.output import print_warnings, printable, showing_progress, with_flags
from workbench.engine.analysis.explanation import explain_all
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.model.file import load_model
from workbench.engine.model.model import Predictions
from workbench.engine.workflows.predict import (
    Labelling,
    confidences,
    from_sources,
    reasons,
    write_predictions,
)
from workbench.engine.writing.strict_json import strict

Batches = Iterator[tuple[Corpus, Predictions]]


@with_groups
def command(
    model_path: ModelPath,
    paths: CorpusPaths,
    reading: Reading,
    explain: Annotated[bool, Option("--explain", help="Give each feature's contribution.")] = False,
    out: Annotated[
        Path | None, out_option("predictions", "Write the columns with label and confidence")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Label texts with a saved model. A CSV, TSV or JSON Lines file may be larger than memory."""
    sources, target = reading.sources(paths), destination("predictions", out)
    sources.check(target)
    with showing_progress() as progress:
        model = load_model(model_path, progress)
        labelling = Labelling(model, from_sources(model, sources, target), progress)
        batches = _printing_json(labelling, explain) if as_json else iter(labelling)
        if out:
            write_predictions(out, batches, progress, explain=explain)
        elif as_json:
            deque(batches, maxlen=0)
        else:
            _print_lines(batches, explain, progress)
    if as_json:
        print(f'], "warnings": {json.dumps(with_flags(labelling.warnings))}}}')
        return
    if out:
        print(f"Labelled {counted(labelling.count, 'document')} and saved {printable(out)}.")
    print_warnings(labelling.warnings)


def _print_lines(batches: Batches, explain: bool, progress: Progress) -> None:
    for corpus, found in batches:
        sure = ("" if value is None else f"{value:.3f}" for value in confidences(found, progress))
        why = [map(reasons, explain_all(found, progress), found.labels)] if explain else []
        for cells in zip(corpus.ids, found.labels, sure, *why, strict=True):
            print("\t".join(map(printable, cells)))


def _printing_json(labelling: Labelling, explain: bool) -> Batches:
    """Pass the batches on, printing all of the object but its end."""
    before, classes = '{"predictions": [', labelling.model.classes
    for corpus, found in labelling:
        chances = found.probabilities(labelling.progress)
        whys = explain_all(found, labelling.progress) if explain else repeat(None)
        for row, (label, why) in enumerate(zip(found.labels, whys, strict=False)):
            entry: dict[str, Any] = {
                "id": corpus.ids[row],
                "label": label,
                "scores": dict(zip(classes, found.scores[row].tolist(), strict=True)),
                "probabilities": dict(zip(classes, chances[row].tolist(), strict=True)),
            }
            if explain:
                entry["bias"], entry["contributions"] = why.for_class(label) if why else (None, {})
            print(before + _strict_dump(entry), end="")
            before = ", "
        yield corpus, found


def _strict_dump(entry: dict[str, Any]) -> str:
    # Few entries hold an infinity, and looking for one costs more than writing the entry.
    try:
        return json.dumps(entry, allow_nan=False)
    except ValueError:
        return json.dumps(strict(entry))
