"""`workbench export`."""

from pathlib import Path
from typing import Annotated

from workbench.cli.flags import ModelPath, TemplateFilePaths, file_templates, out_option
from workbench.cli.output import printable, showing_progress
from workbench.engine.applying.portable.export import write_portable
from workbench.engine.model.model import load_model
from workbench.engine.writing.exports import EXPORTS


def command(
    model_path: ModelPath,
    out: Annotated[Path, out_option("standalone", "The Python file to write")],
    template_file: TemplateFilePaths = None,
) -> None:
    """Write a saved model as one Python file. It needs only the standard library."""
    with showing_progress() as progress:
        file_templates(template_file)
        model = load_model(model_path, progress)
        write_portable(model, EXPORTS["standalone"].to(out).path, progress)
    print(f"Saved {printable(out)}.")
