"""`workbench predict`."""

from typing import Annotated

from typer import Option

from workbench.cli.flags import AsJson, CorpusPaths, ModelPath, Reading, with_groups
from workbench.cli.output import print_json, print_rows, print_warnings, showing_progress
from workbench.engine.analysis.explanation import explain_all
from workbench.engine.storage.model_file import load_model


@with_groups
def command(
    model_path: ModelPath,
    paths: CorpusPaths,
    reading: Reading,
    explain: Annotated[bool, Option("--explain", help="Give each feature's contribution.")] = False,
    as_json: AsJson = False,
) -> None:
    """Label texts with a saved model."""
    with showing_progress() as progress:
        model = load_model(model_path, progress)
        corpus = reading.read(paths, progress, labelled=False)
        found = model.apply(corpus, progress)
        chances = found.probabilities(progress)
        entries = [
            {
                "id": corpus.ids[row],
                "label": label,
                "scores": dict(zip(model.classes, found.scores[row], strict=True)),
                "probabilities": dict(zip(model.classes, chances[row], strict=True)),
            }
            for row, label in enumerate(found.labels)
        ]
        if explain:
            for entry, why in zip(entries, explain_all(found, progress), strict=True):
                entry["bias"], entry["contributions"] = (
                    why.for_class(str(entry["label"])) if why else (None, {})
                )
    if as_json:
        print_json({"predictions": entries, "warnings": found.warnings})
    else:
        print_rows((entry["id"], entry["label"]) for entry in entries)
        print_warnings(found.warnings)
