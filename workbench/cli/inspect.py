"""`workbench inspect`."""

from typing import Annotated, Any

from typer import Option

from workbench.cli.flags import AsJson, CorpusPaths, Reading, with_groups
from workbench.cli.output import print_json, print_rows, print_warnings, printable, showing_progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.health import health
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.marks import mark
from workbench.engine.workflows.project_corpus import with_seal_warning
from workbench.engine.workflows.sources import Sources


@with_groups
def command(
    paths: CorpusPaths,
    reading: Reading,
    documents: Annotated[bool, Option("--documents", help="List every document.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show how a corpus is read, and any problems in it."""
    with showing_progress() as progress:
        corpus, _ = Sources(tuple(paths), reading.options).read(progress, may_lack_labels=True)
        corpus = with_seal_warning(corpus) if documents else corpus
        findings = [finding.message for finding in health(corpus, None, progress).findings]
    unlabelled = len(corpus) - len(corpus.labelled)
    if as_json:
        summary = {
            "format": corpus.format,
            "documents": len(corpus),
            "unlabelled": unlabelled,
            "classes": corpus.class_counts,
            "fields": list(corpus.fields),
            "assumptions": corpus.assumptions,
            "health": findings,
            "warnings": corpus.warnings,
        }
        print_json(summary | ({"rows": _rows(corpus)} if documents else {}))
        return
    print(f"{printable(corpus.name)}: {corpus.format}, {len(corpus):,} documents, {unlabelled:,} unlabelled")
    print_rows(((name, f"{count:,}") for name, count in corpus.class_counts.items()), "  ")
    for line in (*corpus.assumptions, *findings):
        print(printable(line))
    if documents:
        print_rows(
            (name, corpus.written(row), mark(corpus.texts[row], corpus.target(row))[:200])
            for row, name in enumerate(corpus.ids)
        )
    print_warnings(corpus.warnings)


def _rows(corpus: Corpus) -> list[dict[str, Any]]:
    return [
        {"id": name, "text": text, "label": answers[0] if answers else None, "target": corpus.target(row)}
        | ({"labels": [each for each in answers if each != NONE]} if corpus.multi_label else {})
        for row, (name, text, answers) in enumerate(zip(corpus.ids, corpus.texts, corpus.labels, strict=True))
    ]
