"""Labelling many files, with one output for each and shares over all. Finished files are not done again."""

import contextlib
import gzip
import hashlib
import io
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.engine.applying.margin import USUAL_MARGIN
from workbench.engine.applying.shares import Shares
from workbench.engine.applying.tally import Findings, shares_to_json
from workbench.engine.base.errors import WorkbenchError, cannot_open
from workbench.engine.base.messages import code_of
from workbench.engine.base.phrases import counted, listed
from workbench.engine.base.progress import Progress
from workbench.engine.base.version import __version__
from workbench.engine.model.model import Model, model_to_bytes
from workbench.engine.reading.containers.archives import file_source
from workbench.engine.reading.session import Session
from workbench.engine.workflows.file_pairs import FilePair, file_pairs
from workbench.engine.workflows.finished_files import (
    FileOutcome,
    FileRecord,
    file_checksum,
    read_record,
    write_record,
)
from workbench.engine.workflows.label_file import FileOptions, label_file, label_sent_file
from workbench.engine.workflows.predict import model_on
from workbench.engine.writing.atomic import check_destination, replacing, writing_refused
from workbench.engine.writing.inputs import note_input

if TYPE_CHECKING:
    from workbench.engine.cluster.connection import Cluster

RECORDS = ".workbench"
# A file up to this size is read and written by a worker. The files on their way take this much in all.
LARGEST_SENT_BYTES, _MOST_SENT_BYTES = 64 * 2**20, 2**30


class LabelledFile(NamedTuple):
    source: Path
    output: Path
    texts: int
    # Whether an earlier run had finished it.
    reused: bool
    shares: Shares


@dataclass(frozen=True, eq=False)
class LabelledFiles:
    files: list[LabelledFile]
    # Of all the files together.
    findings: Findings
    warnings: list[str]
    assumptions: list[str]

    @property
    def texts(self) -> int:
        return sum(each.texts for each in self.files)

    @property
    def reused(self) -> int:
        return sum(each.reused for each in self.files)

    def to_json(self, margin: float = USUAL_MARGIN) -> dict[str, Any]:
        files = [
            {
                "file": str(each.source),
                "out": str(each.output),
                "texts": each.texts,
                "reused": each.reused,
                "shares": shares_to_json(each.shares),
            }
            for each in self.files
        ]
        return {
            "files": files,
            "texts": self.texts,
            **self.findings.to_json(margin),
            "warnings": self.warnings,
        }


class _FileJob:
    """One file. Its output is written aside and then moved, and its record is written last."""

    def __init__(self, pair: FilePair, out: Path, settings: str, progress: Progress) -> None:
        self.source, self.output, self._stamp = pair.source, out / pair.output, _stamp(pair.source)
        self.name = pair.name
        own = hashlib.sha256(os.fsencode(pair.output.as_posix())).hexdigest()[:24]
        self._record, self.draft = out / RECORDS / f"{own}.npz", out / RECORDS / own / pair.output.name
        # The name counts, since it says how the file is read.
        self._key = f"{settings} {pair.source.name} {file_checksum(pair.source, progress)}"
        found = read_record(self._record) if self.output.is_file() else None
        self._written = found and found.output_checksum
        same_job = found is not None and found.key == self._key
        self.reused = self.finished = same_job and self._written == file_checksum(self.output, progress)
        self.backup: Path | None = None

    @property
    def size(self) -> int:
        return self._stamp[0]

    @contextlib.contextmanager
    def drafting(self) -> Iterator[None]:
        """Whatever a crash has left of an earlier draft is removed too."""
        try:
            with writing_refused(self.output):
                self.draft.parent.mkdir(parents=True, exist_ok=True)
                yield
        finally:
            shutil.rmtree(self.draft.parent, ignore_errors=True)

    def finish(self, outcome: FileOutcome | None, progress: Progress) -> None:
        if _stamp(self.source) != self._stamp:
            raise WorkbenchError(f"{self.source} changed while it was being labelled. Run this again.")
        if outcome:
            checksum = file_checksum(self.draft, progress)
            if self.output.is_file() and file_checksum(self.output, progress) not in (
                self._written,
                checksum,
            ):
                self._keep_output()
            with replacing(self.output) as beside:
                os.replace(self.draft, beside)
            write_record(self._record, FileRecord(self._key, checksum, outcome))
            self.finished = True

    def _keep_output(self) -> None:
        """The user never named this file for replacing, and may have corrected labels in it."""
        check_destination(self.output)
        names = (self.output.with_name(f"{self.output.name}.{number}.bak") for number in count(1))
        self.backup = self.output.rename(next(name for name in names if not name.exists()))

    def outcome(self) -> FileOutcome:
        if (found := read_record(self._record)) is None or found.key != self._key:
            raise WorkbenchError(f"Another job has changed {self.output}. Give each job a folder of its own.")
        return found.outcome


def _stamp(path: Path) -> tuple[int, int]:
    try:
        return (status := path.stat()).st_size, status.st_mtime_ns
    except OSError as error:
        raise cannot_open(path, error) from error


def _settings(model: Model, options: FileOptions, progress: Progress) -> str:
    """A checksum of all that every file's output depends on. A model names its encoder by one."""
    given = asdict(options) | {"version": __version__}
    if options.reading.key:
        given["key"] = file_checksum(Path(options.reading.key).expanduser(), progress)
    described = json.dumps(given, default=str).encode()
    return hashlib.sha256(described + model_to_bytes(model, progress)).hexdigest()


def _label_on_workers(
    cluster: "Cluster", jobs: Sequence[_FileJob], options: FileOptions, progress: Progress
) -> None:
    def calls() -> Iterator[tuple[_FileJob, tuple[Any, ...]]]:
        for job in jobs:
            with file_source(job.source, Session()).open() as file:
                content = file.read()
            yield job, (job.name, content, job.output.name, options)

    progress.update(f"Labelling {counted(len(jobs), 'file')} on {cluster.address}", 0)
    most = _MOST_SENT_BYTES // max(1, *(job.size for job in jobs))
    labelled = cluster.map(label_sent_file, calls(), progress, in_order=False, most_ahead=most)
    for done, (job, (outcome, packed)) in enumerate(labelled, 1):
        with job.drafting():
            with gzip.open(io.BytesIO(packed)) as unpacked, job.draft.open("wb") as draft:
                shutil.copyfileobj(unpacked, draft)
            job.finish(outcome, progress)
        progress.update(f"Labelled {done:,} of {len(jobs):,} files on {cluster.address}", done / len(jobs))


def _label(
    model: Model, jobs: list[_FileJob], options: FileOptions, scheduler: str, progress: Progress
) -> None:
    with model_on(scheduler, model, progress) as cluster:
        # An answer key stays on this computer, so its files are read here.
        small = [job for job in jobs if job.size <= LARGEST_SENT_BYTES and not options.reading.key]
        # With fewer files than that, more workers are kept busy by sending them batches.
        if cluster and len(small) >= max(cluster.slots, 2):
            _label_on_workers(cluster, small, options, progress)
            jobs = [job for job in jobs if job.size > LARGEST_SENT_BYTES]
        for at, job in enumerate(jobs):
            step = progress.part(at / len(jobs), (at + 1) / len(jobs), f"File {at + 1:,} of {len(jobs):,}. ")
            with job.drafting():
                job.finish(
                    label_file(model, job.source, job.name, job.draft, options, step, cluster), progress
                )


def _summed(
    model: Model, jobs: Sequence[_FileJob], options: FileOptions, progress: Progress
) -> LabelledFiles:
    """From the records, in the order of the files, so that nothing depends on when or where each was done."""
    tally, files, assumptions = options.tally(model), [], dict[str, None]()
    warned: dict[str, tuple[str, list[str]]] = {}
    for job in (each for each in jobs if each.finished):
        progress.update("Adding up the shares")
        outcome = job.outcome()
        shares = tally.add_file(outcome.tally, progress)
        files.append(LabelledFile(job.source, job.output, outcome.texts, job.reused, shares))
        assumptions |= dict.fromkeys(outcome.assumptions)
        for line in outcome.warnings:
            warned.setdefault(code_of(line), (line, []))[1].append(job.name)
    if not files:
        raise WorkbenchError("None of these files has any rows. Choose files that hold texts.")
    warnings = [
        line if len(names) == 1 and names[0] in line else f"{listed(names)}: " + line
        for line, names in warned.values()
    ]
    if empty := [job.name for job in jobs if not job.finished]:
        warnings.append(f"Skipped {counted(len(empty), 'file')} with no rows: {listed(empty)}.")
    if backups := [job.backup.name for job in jobs if job.backup]:
        warnings.append(
            "Some files in the folder of outputs had been edited, or came from elsewhere. "
            f"They were renamed to {listed(backups)}."
        )
    return LabelledFiles(files, tally.findings(progress), warnings, list(assumptions))


def label_files(
    model: Model,
    paths: Sequence[str],
    out: Path,
    options: FileOptions,
    progress: Progress,
    *,
    out_format: str = "",
    scheduler: str = "",
) -> LabelledFiles:
    """Each output is what labelling that file alone would write."""
    options.tally(model)
    if out.exists() and not out.is_dir():
        raise WorkbenchError(f"{out} is a file.", "{Give out_dir} a folder, which need not exist yet.")
    pairs, jobs = file_pairs(paths, out, out_format.lower().removeprefix("."), progress), []
    for source in (*(pair.source for pair in pairs), *filter(None, [options.reading.key])):
        note_input(source)
    settings = _settings(model, options, progress)
    for at, pair in enumerate(pairs):
        progress.update(f"Looking at file {at + 1:,} of {len(pairs):,}", at / len(pairs))
        jobs.append(job := _FileJob(pair, out, settings, progress))
        if not job.finished:
            with writing_refused(job.output):
                job.output.parent.mkdir(parents=True, exist_ok=True)
            check_destination(job.output)
    if left := [job for job in jobs if not job.finished]:
        _label(model, left, options, scheduler, progress)
    return _summed(model, jobs, options, progress)
