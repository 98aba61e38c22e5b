"""Two people labelling: their columns, a blind sample for the second, and the model beside both."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference, intersection
from workbench.engine.corpus.combine import unique
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import spelling_key
from workbench.engine.corpus.labels.columns import is_bookkeeping
from workbench.engine.corpus.marks import mark
from workbench.engine.corpus.relabelling import Relabelling, editable
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.evaluation.agreement import Agreement, ClassAgreement, agreement, class_agreements
from workbench.engine.reading.column_names import names_coder
from workbench.engine.reading.tables.label_cells import labels_in
from workbench.engine.runs.run import Run
from workbench.engine.writing.tables import write_table

FIRST, PEOPLE, CHECKS = "first coder", "all your labels", "your random checks"
_GLANCE = 2000


def coder_columns(corpus: Corpus) -> dict[str, Sequence[str]]:
    """The columns that could be a coder's: most of their cells are classes of the corpus."""
    known, found = set(map(spelling_key, corpus.classes)), {}
    for name, cells in {**corpus.fields, **corpus.columns}.items():
        filled = labels_in([cell for cell in cells if cell.strip()][:_GLANCE])
        fits = 2 * sum(bool(own) and spelling_key(own[0].split(";")[0]) in known for own in filled) > len(
            filled
        )
        if corpus.roles.get(name) not in ("id", "text") and (fits or names_coder(name)):
            found[name] = cells
    return dict(
        sorted(found.items(), key=lambda each: corpus.roles.get(each[0]) != "label" and each[0] != FIRST)
    )


def coders_of(corpus: Corpus, pool: Rows) -> dict[str, Sequence[str]]:
    """Every coder's labels. A language model is one, but its answers for unchecked texts of the pool are
    left out, since the check must stay blind.
    """
    columns = coder_columns(corpus)
    if not corpus.asked:
        return columns
    checks = set(corpus.checks.tolist())
    unchecked = set(pool.tolist()) - checks
    asked = ["" if row in unchecked else "; ".join(answers) for row, answers in enumerate(corpus.asked)]
    blind = [corpus.as_checked.written(row) if row in checks else "" for row in range(len(corpus))]
    people = {name: cells for name, cells in ((CHECKS, blind), (PEOPLE, _first_labels(corpus))) if any(cells)}
    # The column of labels holds the language model's too, if the file is an export.
    mixed = {name for name in columns if is_bookkeeping(name, columns) or corpus.roles.get(name) == "label"}
    others = {name: cells for name, cells in columns.items() if name not in {*mixed, FIRST}}
    return {**dict(list(people.items())[:1]), origins.LANGUAGE_MODEL: asked, **people, **others}


def _first_labels(corpus: Corpus) -> list[str]:
    """People's labels, as they were before any disagreement was settled."""
    own = set(corpus.labelled_by(*origins.BY_PEOPLE).tolist())
    earlier = corpus.fields.get(FIRST, [""] * len(corpus))
    return [cell or (corpus.written(row) if row in own else "") for row, cell in enumerate(earlier)]


def with_first_coder(corpus: Corpus, row: int) -> Corpus:
    """With people's labels kept as a column, so that settling this row cannot raise their agreement."""
    if FIRST in corpus.fields and corpus.fields[FIRST][row]:
        return corpus
    return replace(editable(corpus), fields={**corpus.fields, FIRST: _first_labels(corpus)})


def _answers(corpus: Corpus, cells: Sequence[str]) -> list[str]:
    """Spelt as the corpus spells them. Several labels are one answer, in a fixed order."""
    spelling = {spelling_key(name): name for name in corpus.classes}
    return [
        "; ".join(
            sorted(
                spelling.setdefault(spelling_key(name), name)
                for each in own
                for name in corpus.answers_in(each)
            )
        )
        for own in labels_in(cells)
    ]


@dataclass(frozen=True, eq=False)
class Coding:
    # By row of the corpus.
    first: list[str]
    second: list[str]
    between: Agreement
    by_class: list[ClassAgreement]
    disagreements: Rows
    # Further disagreements, which are not listed since their texts are sealed.
    withheld: Rows
    # On the held-out texts that both labelled: the model with each, and then the two with each other.
    with_model: tuple[Agreement, Agreement, Agreement] | None


def compare_coders(
    corpus: Corpus,
    sealed: Rows,
    names: Sequence[str],
    run: Run | None,
    progress: Progress,
    pool: Rows = NO_ROWS,
) -> Coding:
    """Agreement involves no model, so it is measured on every text, sealed or not."""
    columns = {**corpus.fields, **corpus.columns, **(coders_of(corpus, pool) if corpus.asked else {})}
    first, second = (_answers(corpus, columns[name]) for name in names)
    rows = [row for row in range(len(corpus)) if first[row] and second[row]]

    def between(one: Sequence[str] | Mapping[int, str], other: Sequence[str], rows: list[int]) -> Agreement:
        return agreement([one[row] for row in rows], [other[row] for row in rows], corpus.order, progress)

    with_model, scored = None, run.evaluation if run and run.corpus.ids is corpus.ids else None
    if scored and (held := intersection(scored.rows, rows).astype(np.intp).tolist()):
        predicted = {row: "; ".join(scored.labels_at(int(scored.rows.searchsorted(row)))) for row in held}
        with_model = (
            between(predicted, first, held),
            between(predicted, second, held),
            between(first, second, held),
        )
    differing = np.array([row for row in rows if first[row] != second[row]], np.intp)
    return Coding(
        first,
        second,
        between(first, second, rows),
        class_agreements(*([corpus.answers_in(coder[row]) for row in rows] for coder in (first, second))),
        difference(differing, sealed),
        intersection(differing, sealed),
        with_model,
    )


def write_blind_sample(corpus: Corpus, visible: Rows, count: int, path: str | os.PathLike[str]) -> int:
    """Texts that a person has labelled, in no order, with nothing that hints at a label."""
    rows = np.random.default_rng(0).permutation(
        intersection(corpus.labelled_by(*origins.BY_PEOPLE), visible)
    )[:count]
    # The id of a file in a folder would give its class away, so such a sample is matched by its texts.
    ids = corpus.ids if corpus.roles else [f"sample-{row * 7919 % 1000003}" for row in range(len(corpus))]
    lines = ((ids[row], mark(corpus.texts[row], corpus.target(row)), "") for row in rows.tolist())
    write_table(path, ("id", "text", "label"), lines)
    return len(rows)


def with_coder(corpus: Corpus, name: str, labels: Mapping[int, str]) -> Corpus:
    """Each coder's labels become a column, which settling a disagreement leaves as it is."""
    if not labels:
        raise WorkbenchError(
            f"{name} labels none of these texts. Give a sheet with their ids or their texts."
        )
    fields = dict(corpus.fields)
    if "label" not in corpus.roles.values() or corpus.origins:
        fields[FIRST] = _first_labels(corpus)
    fields[unique([*corpus.columns, *fields, name])[-1]] = [labels.get(row, "") for row in range(len(corpus))]
    return replace(editable(corpus), fields=fields)


def settled(corpus: Corpus, row: int, label: str) -> Relabelling:
    """A text that came with a label is as much a sample as before, and one that was chosen stays chosen."""
    ((answers, origin),) = Relabelling.by_hand(corpus, [row], label).changes.values()
    return Relabelling({row: (answers, origins.AGREED if origin == origins.ONE_BY_ONE else origin)})
