"""Writing a corpus as a table that reads back the same."""

import math
import os
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.combine import unique
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.marks import mark
from workbench.engine.labelling.coders import FIRST, coder_columns
from workbench.engine.reading.column_names import OTHER_ANSWERS
from workbench.engine.runs.experiment import Experiment
from workbench.engine.writing.tables import write_table


def export_corpus(corpus: Corpus, path: str | os.PathLike[str], progress: Progress | None = None) -> None:
    """As .csv, .tsv, .jsonl or .xlsx. Targets are marked as [[word]]; part-of-speech tags are not kept."""
    progress = progress or Progress()
    record = corpus.label_columns(as_lists=True)
    columns: dict[str, Sequence[str] | None] = {
        "id": corpus.ids,
        "label": record["label"],
        "text": corpus.texts if corpus.has_text else None,
        "lexelt": corpus.tasks,
        "group": corpus.groups,
        "split": corpus.parts,
    }
    further = [answers[len(corpus.learnt_labels(row)) :] for row, answers in enumerate(corpus.labels)]
    if any(further):
        columns[OTHER_ANSWERS] = list(map("|".join, further))
    if corpus.origins:
        columns |= {name: cells for name, cells in record.items() if any(cells)}
    coders = coder_columns(corpus)
    for name, cells in coders.items() if len(coders) > 1 else ():
        # Settling a disagreement changes the label, and each coder's own answer must outlast that.
        if name not in corpus.fields:
            columns[f"{FIRST}: {name}" if name.lower() in columns else name] = cells
    own = {name: cells for name, cells in columns.items() if cells is not None}
    numeric = corpus.numbers.names if corpus.numbers else ()
    others = [f"field {name}" if name.lower() in columns else name for name in (*corpus.fields, *numeric)]

    def rows() -> Iterator[list[Any]]:
        for row in range(len(corpus)):
            if not row % 100:
                progress.update("Writing the corpus", row / len(corpus))
            cells: list[Any] = [
                mark(values[row], corpus.target(row)) if name == "text" else values[row]
                for name, values in own.items()
            ]
            cells += [values[row] for values in corpus.fields.values()]
            if corpus.numbers:
                cells += [
                    None if math.isnan(value) else value
                    for value in corpus.numbers.values[row].toarray()[0].tolist()
                ]
            yield cells

    write_table(path, unique([*own, *others]), rows())


def export_revision(experiment: Experiment, path: str | os.PathLike[str], progress: Progress) -> None:
    """Write a project's corpus. That opens the test set, if one is sealed."""
    corpus = experiment.corpus
    export_corpus(corpus, path, progress)
    experiment.expose(corpus, np.arange(len(corpus)), "the corpus was exported with {}", progress)
