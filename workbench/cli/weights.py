"""`workbench weights`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.cli.flags import AsJson, ModelPath, TemplateFilePaths, destination, file_templates, out_option
from workbench.cli.output import print_json, print_rows, printable, showing_progress
from workbench.engine.model.model import load_model
from workbench.engine.model.top_weights import model_weights
from workbench.engine.workflows.exports import write_top_weights, write_weights

USUAL_TOP = 10


def command(
    model_path: ModelPath,
    top: Annotated[
        int | None,
        Option(
            metavar="N",
            min=1,
            help="How many features to list for each class. The default is 10, or all of them with "
            "--out or --json.",
        ),
    ] = None,
    out: Annotated[Path | None, out_option("weights", "Save the weights as a table")] = None,
    template_file: TemplateFilePaths = None,
    as_json: AsJson = False,
) -> None:
    """List the strongest features of each class."""
    destination("weights", out)
    with showing_progress() as progress:
        file_templates(template_file)
        model = load_model(model_path, progress)
        if out and not (top or as_json):
            write_weights(model, out, progress)
            return
        everything = sys.maxsize
        weights = model_weights(model, top or (everything if as_json else USUAL_TOP))
    if out:
        write_top_weights(weights, out)
    if as_json:
        print_json({"weights": weights})
    elif not out:
        for name, entries in weights.items():
            print(printable(name))
            print_rows(((f"{weight:+.4f}", feature) for feature, weight in entries), "  ")
