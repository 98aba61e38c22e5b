"""Every kind of file that a user can ask for, with its formats and the files that go beside it."""

from dataclasses import dataclass
from pathlib import Path

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.registry import Registry
from workbench.engine.writing.archive import SUFFIXES, check_archive_destination
from workbench.engine.writing.atomic import check_destination
from workbench.engine.writing.inputs import FilePath


@dataclass(frozen=True)
class Export:
    name: str
    # As in "Export feature matrix".
    title: str
    # What each suffix is called. The first is the usual one.
    formats: dict[str, str]
    # The endings that side files may add to the file's whole name.
    side_files: tuple[str, ...] = ()

    def suffix(self, path: FilePath) -> str:
        """The format that a path asks for."""
        export_for(path, self)
        return Path(path).suffix.lower()

    def to(self, path: FilePath) -> "Destination":
        """A place for this export, or a refusal."""
        destination = Destination(self, Path(path))
        destination.check()
        return destination


@dataclass(frozen=True)
class Destination:
    export: Export
    path: Path

    def side_file(self, ending: str) -> Path:
        assert ending in self.export.side_files, "a side file that is not declared is not checked"
        return self.path.with_name(self.path.name + ending)

    def check(self) -> None:
        """Refuse now whatever the writer would refuse after the work, given what has been read so far."""
        if self.export.name in SUFFIXES:
            # These are known by their first bytes, so any name will do.
            check_archive_destination(self.path, self.export.name)
            return
        export_for(self.path, self.export)
        for path in (self.path, *map(self.side_file, self.export.side_files)):
            check_destination(path)


def export_for(path: FilePath, *choices: Export) -> Export:
    """The first of the choices that has the path's suffix."""
    for export in choices:
        if Path(path).suffix.lower() in export.formats:
            return export
    *others, last = (suffix for export in choices for suffix in export.formats)
    endings = f"{', '.join(others)} or {last}" if others else last
    raise WorkbenchError(f"Cannot write {path}: end its name in {endings}.")


LESSON_SUFFIX = ".wblesson"
_TABLES = {".csv": "CSV", ".xlsx": "Excel workbook", ".jsonl": "JSON Lines", ".tsv": "Tab-separated text"}
_TO_HAND_IN = {".csv": _TABLES[".csv"], ".md": "Markdown", ".tex": "LaTeX"}
_PLOTS = {".png": "PNG picture", ".svg": "SVG drawing", ".pdf": "PDF document"} | {
    suffix: f"{name} of the numbers" for suffix, name in _TO_HAND_IN.items()
}
_SUMMARIES = {
    ".docx": "Word document",
    ".pdf": "PDF document",
    ".html": "Web page",
    ".xlsx": "Excel workbook",
}

EXPORTS = Registry(
    "export",
    [
        Export("model", "model", {SUFFIXES["model"]: "Workbench model"}),
        Export("project", "project", {SUFFIXES["project"]: "Workbench project"}),
        Export("table", "table", _TO_HAND_IN | _TABLES),
        Export("corpus", "the corpus", _TABLES),
        Export("codebook", "the codebook", _TABLES),
        Export("weights", "weights", _TABLES | _TO_HAND_IN),
        Export("predictions", "predictions", _TABLES),
        Export("conll", "tagged sentences", {".conll": "CoNLL columns"}),
        Export("matrix", "feature matrix", {".svm": "SVMlight or LIBSVM"}, (".dev", ".test", ".names.csv")),
        Export("plot", "plot", _PLOTS),
        Export("report", "report", {".html": "Web page", ".htm": "Web page"}),
        Export("sample", "a blind sample", {".xlsx": _TABLES[".xlsx"], **_TABLES}),
        Export("summary", "summary", _SUMMARIES),
        Export("standalone", "the model as Python", {".py": "Python file"}),
        Export("lesson", "lesson", {LESSON_SUFFIX: "Workbench lesson"}),
        Export("marks", "marks", {suffix: _TABLES[suffix] for suffix in (".xlsx", ".csv")}),
        Export("script", "Python script", {".py": "Python script"}),
    ],
)
