"""`workbench predict`."""

import json
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from workbench.cli.flags import (
    AsJson,
    CorpusPaths,
    ModelPath,
    Reading,
    Scheduler,
    TemplateFilePaths,
    destination,
    file_templates,
    out_option,
    with_groups,
)
from workbench.cli.output import (
    print_assumptions,
    print_json,
    print_rows,
    print_warnings,
    printable,
    showing_progress,
    with_flags,
)
from workbench.engine.applying.margin import USUAL_MARGIN, check_margin
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import percent
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels.origins import MODEL
from workbench.engine.corpus.labels.sense_table import ClassTable, stored
from workbench.engine.jit.kernels import interpreting_small_work
from workbench.engine.model.contributions import explain_all, explained
from workbench.engine.model.model import load_model
from workbench.engine.model.predictions import Predictions
from workbench.engine.reading import limits
from workbench.engine.workflows.predict import PredictionStream, from_sources, model_on
from workbench.engine.workflows.sheets import confidences, reasons, tagged_lines, write_predictions
from workbench.engine.writing.exports import EXPORTS
from workbench.engine.writing.strict_json import strict

# Imports are most of the time that one text takes, so what only a flag needs is imported where it is used.
if TYPE_CHECKING:
    from workbench.engine.applying.tally import Findings
    from workbench.engine.workflows.batches import Applied
    from workbench.engine.workflows.many_files import LabelledFiles


@with_groups
def command(
    model_path: ModelPath,
    paths: CorpusPaths,
    reading: Reading,
    explain: Annotated[
        bool, Option("--explain", help="Show how much each feature counted towards each label.")
    ] = False,
    out: Annotated[
        Path | None,
        out_option("predictions", "Save the texts with each label, its confidence and where it came from"),
    ] = None,
    out_dir: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Write one labelled file into this folder for each input file. If the command is "
            "interrupted, run it again to continue.",
        ),
    ] = None,
    out_format: Annotated[
        str,
        Option(metavar="NAME", help="The format of the files in --out-dir: csv, tsv, jsonl, xlsx or conll."),
    ] = "",
    min_confidence: Annotated[
        float | None,
        Option(metavar="P", help="Mark a label for review if its confidence is below P, such as 0.8."),
    ] = None,
    shares_by: Annotated[
        list[str] | None,
        Option(
            metavar="FIELD",
            help='Show each class\'s share for each value of this column, or for each "month". '
            "Repeat the flag for a second column.",
        ),
    ] = None,
    earlier: Annotated[
        list[str] | None,
        Option(
            metavar="CORPUS",
            help="Compare with these earlier texts, to find what is new and what changed. Repeat "
            "the flag for more files.",
        ),
    ] = None,
    margin: Annotated[
        float,
        Option(
            metavar="P", help="Say how many more random checks are needed to know every share to within P."
        ),
    ] = USUAL_MARGIN,
    keep_types: Annotated[
        bool,
        Option(
            "--keep-types",
            help="Write numbers and dates as numbers and dates, not as text, and add a column that "
            "says which labels to review.",
        ),
    ] = False,
    label_columns: Annotated[
        bool, Option("--label-columns", help="Also write a column of 0 and 1 for each label.")
    ] = False,
    summary: Annotated[
        Path | None, out_option("summary", "Write a report on what the texts are about, and what changed")
    ] = None,
    title: Annotated[str, Option(metavar="TEXT", help="The title of the report that --summary writes.")] = "",
    scheduler: Scheduler = "",
    template_file: TemplateFilePaths = None,
    as_json: AsJson = False,
) -> None:
    """Label texts with a saved model. A CSV, TSV, JSON Lines or Parquet file may be larger than memory."""
    kind = "conll" if out and out.suffix.lower() in EXPORTS["conll"].formats else "predictions"
    sources, target, least = reading.sources(paths), destination(kind, out), min_confidence or 0
    reviews, by = min_confidence is not None or keep_types, shares_by or []
    only_findings = bool(by or summary or earlier)
    check_margin(margin)
    if out_dir and (out or summary or earlier):
        raise WorkbenchError(cure="{out_dir} cannot be used with {out}, {summary} or {earlier}.")
    if out_format and not out_dir:
        raise WorkbenchError(
            cure="{out_format} works only with {out_dir}. With {out}, the ending of the file's name "
            "gives the format."
        )
    if out_dir:
        from workbench.engine.workflows.label_file import FileOptions
        from workbench.engine.workflows.many_files import label_files

        reviewed = least if reviews else None
        options = FileOptions(sources.options, reviewed, tuple(by), keep_types, explain, label_columns)
        with showing_progress() as progress:
            file_templates(template_file)
            model = load_model(model_path, progress)
            done = label_files(
                model, paths, out_dir, options, progress, out_format=out_format, scheduler=scheduler
            )
        _print_files(done, out_dir, margin, as_json)
        return
    for each in (target, destination("summary", summary)):
        replace(sources, paths=(*sources.paths, *(earlier or ()))).check(each)
    # Only these two need all the predictions at once.
    kept = bool(summary or earlier)
    with showing_progress() as progress, interpreting_small_work(), ExitStack() as stack:
        file_templates(template_file)
        model = load_model(model_path, progress)
        documents, applied = from_sources(model, sources, target, streamed=not kept), None
        tally = None
        if reviews or only_findings or as_json:
            from workbench.engine.applying.tally import Tally

            tally = Tally(model, least, by)
        cluster = None if kept else stack.enter_context(model_on(scheduler, model, progress))
        labelling = PredictionStream(model, documents, progress, tally, cluster=cluster)
        if kept:
            from workbench.engine.workflows.batches import apply_model

            before = [from_sources(model, replace(sources, paths=(each,)), target) for each in earlier or ()]
            applied = apply_model(model, documents, progress, least, by, before, scheduler)
        batches: Iterable[Predictions] = [applied.results] if applied else labelling
        printed = _printing_json(batches, least, explain, progress) if as_json else batches
        if out:
            reviewed = least if reviews else None
            write_predictions(
                out,
                printed,
                progress,
                keep_types=keep_types,
                least=reviewed,
                explain=explain,
                indicators=label_columns,
                warn=lambda line: print_warnings([line]),
            )
        elif as_json or only_findings:
            deque(printed, maxlen=0)
        else:
            _print_lines(batches, least if reviews else None, explain, progress)
        findings = applied.findings if applied else labelling.findings() if tally else None
        if summary and applied:
            _write_summary(applied, summary, title, by, margin, progress)
    warnings = applied.warnings if applied else labelling.warnings
    print_assumptions(applied.results.corpus.assumptions if applied else labelling.assumptions)
    if as_json and findings:
        found = (applied or findings).to_json(margin) | {"warnings": warnings}
        print(f"], {json.dumps(with_flags(strict(found)))[1:]}")
        return
    if out or summary:
        saved = " and ".join(printable(path) for path in (out, summary) if path)
        count = len(applied.results) if applied else labelling.count
        print(f"Labelled {counted(count, 'document')} and saved {saved}.")
    if applied:
        from workbench.engine.applying.report.sentences import headlines

        for line in headlines(applied.timeline):
            print(printable(line))
    if findings and (out or only_findings):
        _print_findings(findings, margin)
    print_warnings([*warnings, *(findings.notes if findings else ())])


def _print_files(done: "LabelledFiles", folder: Path, margin: float, as_json: bool) -> None:
    print_assumptions(done.assumptions)
    if as_json:
        print_json(done.to_json(margin))
        return
    files = counted(len(done.files), "file")
    print(f"Labelled {counted(done.texts, 'document')} and saved {files} in {printable(folder)}.")
    if done.reused:
        print(f"An earlier run had finished {done.reused:,} of those files.")
    _print_findings(done.findings, margin)
    print_warnings([*done.warnings, *done.findings.notes])


def _write_summary(
    applied: "Applied", path: Path, title: str, by: list[str], margin: float, progress: Progress
) -> None:
    from workbench.engine.workflows.batch_report import batch_report
    from workbench.plots.output import summary
    from workbench.plots.output.export import ensure_application

    ensure_application()
    summary.save(batch_report(applied, progress, title, [by], margin), applied.results.model.classes, path)


def _print_findings(findings: "Findings", margin: float) -> None:
    from workbench.engine.applying.breakdown import BETWEEN
    from workbench.engine.applying.report.sentences import more_checks_line

    print(findings.acceptance)
    if drift := findings.drift:
        print(" ".join(map(printable, drift.sentences())))
    if findings.shares.sample:
        print(findings.shares.basis, more_checks_line(findings.shares, margin))
    breakdown = findings.breakdown
    table = [(BETWEEN.join(breakdown.columns), "texts", "class", "share", "95% interval", "counted")]
    for group, shares in [(("all",), findings.shares), *breakdown.groups.items()]:
        for at, name in enumerate(shares.classes):
            share, span = shares.written(at)
            table.append(
                (BETWEEN.join(group), f"{shares.texts:,}", name, share, span, percent(shares.counted[at]))
            )
    print_rows(table)


def _print_lines(
    batches: Iterable[Predictions], least: float | None, explain: bool, progress: Progress
) -> None:
    for found in batches:
        sure = ("" if value is None else f"{value:.3f}" for value in confidences(found))
        review = [] if least is None else [[each or "" for each in found.review_reasons(least)]]
        why = [map(reasons, explain_all(found, progress), found.labels)] if explain else []
        tags = [tagged_lines(found)] if found.tagged and found.model.learner.tags_sentences else []
        for cells in zip(
            found.corpus.ids, found.record.label_columns()["label"], sure, *review, *why, *tags, strict=True
        ):
            print("\t".join(map(printable, cells)))


def _printing_json(
    batches: Iterable[Predictions], least: float, explain: bool, progress: Progress
) -> Iterator[Predictions]:
    """Pass the batches on, printing all of the object but its end."""
    before = '{"predictions": ['
    for found in batches:
        classes, review = found.model.classes, found.review_reasons(least)
        lists = [] if found.marks is None else found.to_list()
        tokens, empty = found.tokens, found.is_empty
        whys = explain_all(found, progress) if explain else repeat(None)
        for row, (label, why) in enumerate(zip(found.labels, whys, strict=False)):
            entry: dict[str, Any] = {
                "id": found.corpus.ids[row],
                "label": None if empty[row] else (found.names is not None and found.names[row]) or label,
                "label_origin": MODEL if label else None,
                "scores": _by_class(classes, found.scores, row),
                "probabilities": _by_class(classes, found.probabilities, row),
                "review": review[row],
            }
            if empty[row]:
                entry |= {"scores": {}, "probabilities": {}}
            if lists:
                entry["labels"] = lists[row]
            if tokens is not None:
                entry["tokens"] = tokens[row]
            if explain:
                entry |= explained(why, label)
            print(before + _strict_dump(entry), end="")
            before = ", "
        yield found


def _by_class(classes: Sequence[str], table: ClassTable, row: int) -> dict[str, float]:
    """Of a model with thousands of senses, only those of the row's own target word are listed."""
    if len(classes) <= limits.CLASSES:
        return dict(zip(classes, table[row].tolist(), strict=True))
    values, ids = (each[row].tolist() for each in stored(table))
    return {classes[at]: value for at, value in zip(ids, values, strict=True) if at >= 0}


def _strict_dump(entry: dict[str, Any]) -> str:
    # Few entries hold an infinity, and looking for one costs more than writing the entry.
    try:
        return json.dumps(entry, allow_nan=False)
    except ValueError:
        return json.dumps(strict(entry))
