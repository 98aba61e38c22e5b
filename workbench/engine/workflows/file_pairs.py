"""Which files a job of many files labels, and what each one's output is called."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.phrases import listed
from workbench.engine.base.progress import Progress
from workbench.engine.reading.containers.archives import HOUSEKEEPING
from workbench.engine.reading.containers.folders import ABOUT
from workbench.engine.reading.samples import sample_named
from workbench.engine.workflows.project_corpus import names_project
from workbench.engine.writing.archive import kind_of
from workbench.engine.writing.exports import EXPORTS

OUT_FORMATS = tuple(suffix[1:] for kind in ("predictions", "conll") for suffix in EXPORTS[kind].formats)
_COMPRESSION = re.compile(r"\.(gz|bz2|xz|zip)$", re.IGNORECASE)
# Spark and Hive leave such files beside the parts. A folder may have any name.
_BESIDE_PARTS = re.compile(r"_(SUCCESS|(common_)?metadata|started_.*|committed_.*)|.*\.crc")


class FilePair(NamedTuple):
    source: Path
    # Its path below the folder that holds all the files, and the path within the folder of outputs.
    name: str
    output: Path


def _files_in(folder: Path, out: Path, progress: Progress) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise WorkbenchError(
            f"Cannot read {error.filename}: {str(error.strerror).lower()}. Check that you may open it."
        )

    for parent, folders, names in os.walk(folder, onerror=refuse):
        progress.update(f"Looking in {folder.name}")
        folders[:] = sorted(
            name
            for name in folders
            if not HOUSEKEEPING.fullmatch(name)
            and name not in ("_temporary", "_delta_log")
            and not (out.exists() and out.samefile(Path(parent, name)))
        )
        for name in sorted(names):
            aside = any(each.fullmatch(name) for each in (HOUSEKEEPING, ABOUT, _BESIDE_PARTS))
            if not aside and not kind_of(path := Path(parent, name)) and path.is_file():
                yield path


def _sources(paths: Sequence[str], out: Path, progress: Progress) -> Iterator[tuple[Path, Path]]:
    """Each file, and the folder below which its output keeps its place."""
    for given in paths:
        path = Path(os.path.abspath(os.path.expanduser(given)))
        if sample_named(given) or names_project([given]) or kind_of(given):
            raise WorkbenchError(
                f"{given} is not a file of texts.", "To label it, {give out} in place of {out_dir}."
            )
        if path.is_dir():
            if out.exists() and out.samefile(path):
                raise WorkbenchError(
                    f"The outputs cannot go in {given} itself, since the next run would take them for texts.",
                    "{Give out_dir} another folder.",
                )
            if not (files := list(_files_in(path, out, progress))):
                raise WorkbenchError(f"{given} holds no files to label. Check the name.")
            yield from ((file, path) for file in files)
        elif path.is_file():
            yield path, path.parent
        else:
            raise WorkbenchError(f"Cannot read {given}: there is no such file or folder. Check the name.")


def _output_name(source: Path, out_format: str) -> str:
    bare = Path(_COMPRESSION.sub("", source.name) or source.name)
    own = bare.suffix.lower() if bare.suffix.lower() in EXPORTS["predictions"].formats else ".csv"
    return bare.stem + (f".{out_format}" if out_format else own)


def file_pairs(paths: Sequence[str], out: Path, out_format: str, progress: Progress) -> list[FilePair]:
    """A folder stands for the files in it, and in its folders. The outputs are laid out as the files are."""
    if out_format not in ("", *OUT_FORMATS):
        raise WorkbenchError(cure="{out_format} takes one of {names}.", names=", ".join(OUT_FORMATS))
    if not (found := dict(_sources(paths, out, progress))):
        raise WorkbenchError("Choose a file or folder to read.")
    try:
        root = Path(os.path.commonpath(list(found.values())))
    except ValueError:
        raise WorkbenchError(
            "These files are on several drives. Label those of one drive at a time."
        ) from None
    outputs = {each: each.relative_to(root).with_name(_output_name(each, out_format)) for each in found}
    # Windows and macOS take names that differ only in case for the same.
    uses = Counter(str(each).casefold() for each in outputs.values())
    for source, output in outputs.items():
        if uses[str(output).casefold()] > 1:
            outputs[source] = output.with_name(source.name + output.suffix)
    uses = Counter(str(each).casefold() for each in outputs.values())
    if same := [source.name for source, output in outputs.items() if uses[str(output).casefold()] > 1]:
        raise WorkbenchError(f"The outputs of {listed(same)} would have the same name. Rename one of them.")
    return [FilePair(each, each.relative_to(root).as_posix(), output) for each, output in outputs.items()]
