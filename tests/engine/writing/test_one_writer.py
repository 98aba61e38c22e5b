import ast
import re
from pathlib import Path

import pytest

import workbench
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.writing.atomic import write_text
from workbench.engine.writing.exports import EXPORTS
from workbench.engine.writing.inputs import note_input

PACKAGE = Path(workbench.__file__).parent
# Outside the writer, each of these writes only to memory or to a place of Workbench's own.
OWN_PLACES = {
    ("engine/base/crash_log.py", "log.open"),
    ("engine/base/crash_log.py", "os.replace"),
    ("engine/base/worker_process.py", "os.fdopen"),
    ("engine/model/model.py", "(file := Path(folder, 'model')).write_bytes"),
    ("engine/reading/containers/downloads.py", "draft.write_bytes"),
    ("engine/reading/containers/downloads.py", "Path(draft).write_bytes"),
    ("engine/storage/journal.py", "path.open"),
    ("engine/workflows/installing.py", "log.open"),
    ("engine/workflows/installing.py", "Path(scratch, 'versions.txt').write_text"),
    ("gui/shell/applications/base.py", "QImageWriter"),
    ("engine/workflows/warm_up.py", "_stamp(stage).write_text"),
    ("cli/__init__.py", "open"),
    ("plots/output/export.py", "image.save"),
    ("plots/output/export.py", "QPdfWriter"),
    # In a cluster worker's temporary folder, or in memory.
    ("engine/applying/on_cluster.py", "(path := (worker.folder / 'sent.wbmodel')).write_bytes"),
    ("engine/features/for_workers.py", "(folder / name).write_bytes"),
    ("engine/features/embeddings/encoder_copy.py", "(folder / name).write_bytes"),
    ("engine/workflows/label_file.py", "source.write_bytes"),
    ("engine/workflows/label_file.py", "gzip.open"),
    ("engine/workflows/label_file.py", "shutil.copyfileobj"),
    # In a draft, which reaches its destination through the writer's `replacing`.
    ("engine/workflows/finished_files.py", "draft.open"),
    ("engine/workflows/finished_files.py", "np.savez_compressed"),
    ("engine/workflows/many_files.py", "job.draft.open"),
    ("engine/workflows/many_files.py", "shutil.copyfileobj"),
    ("engine/workflows/many_files.py", "os.replace"),
    # To an unused name, to keep an output that the user has edited.
    ("engine/workflows/many_files.py", "self.output.rename"),
}
WRITES = re.compile(
    r".*\.(write_text|write_bytes|tofile|to_csv|rename|setFileName)|shutil\.(copy\w*|move)|os\.(replace|open)"
    r"|(np|numpy)\.save\w*|(.*\.)?(Workbook|QFile|QSaveFile|QPdfWriter|QImageWriter)"
)


def writing_calls(code):
    for call in (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call)):
        name = ast.unparse(call.func)
        given = [*call.args, *(each.value for each in call.keywords if each.arg == "mode")]
        modes = [each.value for each in given if isinstance(each, ast.Constant)]
        opens = re.search(r"(open|File)$", name) and any(
            re.fullmatch(r"([wax]|r\+|rb\+)[bt+]*(:\w*)?", str(mode)) for mode in modes
        )
        saves_picture = re.search(r"(image|picture|pixmap|grab\(\))\.save$", name)
        if opens or saves_picture or WRITES.fullmatch(name):
            yield name


@pytest.mark.parametrize(
    "code",
    [
        "open(p, 'w')",
        "p.open(mode='ab')",
        "p.write_text(t)",
        "ZipFile(p, 'w')",
        "w.grab().save(p)",
        "np.save(p, a)",
    ],
)
def test_the_search_finds_a_write(code):
    assert list(writing_calls(code))


def test_only_the_writer_opens_a_destination():
    found = {
        (path.relative_to(PACKAGE).as_posix(), name)
        for path in PACKAGE.rglob("*.py")
        if path.parent != PACKAGE / "engine" / "writing"
        for name in writing_calls(path.read_text(encoding="utf-8"))
    }
    assert found - OWN_PLACES == set()


@pytest.mark.parametrize("export", list(EXPORTS), ids=lambda export: export.name)
def test_no_export_or_side_file_replaces_an_input(export, tmp_path):
    for number, ending in enumerate(["", *export.side_files]):
        for suffix in export.formats:
            path = tmp_path / f"{number}{suffix}"
            export.to(path)
            (read := Path(f"{path}{ending}")).write_text("label,text\n")
            note_input(read)
            with pytest.raises(WorkbenchError, match="would be lost"):
                export.to(path)


def test_an_input_stays_known_when_renamed_or_saved_anew(tmp_path):
    (mine := tmp_path / "mine.csv").write_text("label,text\na,one\nb,two\n")
    workbench.read(mine)
    renamed = mine.rename(tmp_path / "renamed.csv")
    mine.write_text("label,text\na,edited\n")
    for path in (renamed, mine):
        with pytest.raises(WorkbenchError, match="also an input"):
            write_text(path, ["lost"])
    mine.unlink()
    for text in ("first", "second"):
        write_text(mine, [text])
    assert mine.read_text() == "second"


def test_an_input_that_is_first_read_during_the_writing_is_kept(tmp_path):
    (mine := tmp_path / "mine.csv").write_text(table := "label,text\na,one\nb,two\n")
    with pytest.raises(WorkbenchError, match="also an input"):
        write_text(mine, (workbench.read(path).texts[0] for path in [mine]))
    assert (mine.read_text(), list(tmp_path.iterdir())) == (table, [mine])
