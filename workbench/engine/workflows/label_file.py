"""Labelling one of many files: on this computer, a batch at a time on a cluster, or whole on one worker."""

import gzip
import io
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.engine.applying.tally import Tally
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.model.model import Model
from workbench.engine.reading.read import GUESS, ReadOptions
from workbench.engine.reading.source import NoRows
from workbench.engine.workflows.finished_files import FileOutcome
from workbench.engine.workflows.predict import PredictionStream, from_files
from workbench.engine.workflows.sheets import write_predictions
from workbench.engine.writing.inputs import forget_input

if TYPE_CHECKING:
    from workbench.engine.cluster.connection import Cluster


@dataclass(frozen=True)
class FileOptions:
    """All that a file's output and its totals depend on, beside the file and the model."""

    reading: ReadOptions = GUESS
    # With None, the output has no column that says which labels to review.
    least: float | None = None
    by: tuple[str, ...] = ()
    keep_types: bool = False
    explain: bool = False
    label_columns: bool = False

    def tally(self, model: Model) -> Tally:
        return Tally(model, self.least or 0, self.by)


def label_file(
    model: Model,
    source: Path,
    name: str,
    output: Path,
    options: FileOptions,
    progress: Progress,
    cluster: "Cluster | None" = None,
) -> FileOutcome | None:
    """A file with no rows gives None and no output. Programs that write a table in parts often leave one."""
    tally, notes = options.tally(model), list[str]()
    documents = from_files(model, [str(source)], options.reading, streamed=True)
    stream = PredictionStream(model, documents, progress, tally, cluster=cluster)
    try:
        write_predictions(
            output,
            stream,
            progress,
            keep_types=options.keep_types,
            least=options.least,
            explain=options.explain,
            indicators=options.label_columns,
            warn=notes.append,
        )
    except NoRows:
        return None
    except WorkbenchError as error:
        # Parts in different folders often have the same name.
        if name not in str(error):
            error.args = (f"{name}: " + str(error),)
        raise
    return FileOutcome(stream.count, (*notes, *stream.warnings), stream.assumptions, tally.to_saved())


def label_sent_file(
    shared: tuple[Model, Path],
    progress: Progress,
    name: str,
    content: bytes,
    output_name: str,
    options: FileOptions,
) -> tuple[FileOutcome | None, bytes]:
    """A worker's task. It gives the outcome, and the output packed with gzip."""
    model, parent = shared
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
        source, output, packed = Path(folder, "in", Path(name).name), Path(folder, output_name), io.BytesIO()
        source.parent.mkdir()
        source.write_bytes(content)
        try:
            outcome = label_file(model, source, name, output, options, progress)
        finally:
            forget_input(source)
        if outcome:
            with output.open("rb") as written, gzip.open(packed, "wb", compresslevel=1) as packer:
                shutil.copyfileobj(written, packer)
        return outcome, packed.getvalue()
