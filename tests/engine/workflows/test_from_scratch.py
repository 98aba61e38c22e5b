from workbench.engine.base.progress import Progress
from workbench.engine.reading.options import ReadOptions
from workbench.engine.reading.read import read_corpus
from workbench.engine.reading.workbooks import find_rows
from workbench.engine.storage.project_file import load_project, save_project
from workbench.engine.workflows.starting import start_from_scratch, start_project
from workbench.engine.writing.tables import write_table


def test_a_saved_project_that_was_labelled_from_scratch_still_finds_its_workbook(tmp_path):
    rows = [[("north", "south")[n % 2], f"a question about order number {n}"] for n in range(60)]
    write_table(path := tmp_path / "sheet.xlsx", ["region", "text"], rows)
    first = start_project(read_corpus([path]), (str(path),), {}, Progress())
    save_project(start_from_scratch(first, Progress()), tmp_path / "work.wbproject", Progress())
    project, _ = load_project(tmp_path / "work.wbproject", Progress())
    assert not project.corpus.classes and find_rows(project.corpus, Progress()).rows == list(range(2, 62))
    again = read_corpus(project.sources, ReadOptions(**project.reading), may_lack_labels=True)
    assert not again.classes and list(again.texts) == list(project.corpus.texts)
