import workbench
from workbench import Corpus
from workbench.engine.base.phrases import natural_order
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.edits import add_documents, drop_classes, relabel, rename_classes
from workbench.engine.runs.project import Project
from workbench.engine.storage.project_file import load_project, save_project

CORPUS = Corpus.from_texts([f"text {n}" for n in range(7)], list("bccdddf"))


def styles(corpus):
    return dict(zip(corpus.classes, corpus.styles, strict=True))


def test_a_class_keeps_its_style_through_additions_drops_and_merges(tmp_path):
    corpus = add_documents(CORPUS, Corpus.from_texts(["new"], ["a"]))
    assert styles(corpus) == {"b": 0, "c": 1, "d": 2, "f": 3, "a": 4}
    corpus = drop_classes(corpus, ["b"])
    assert styles(corpus) == {"c": 1, "d": 2, "f": 3, "a": 4}
    assert styles(rename_classes(corpus, {"d": "c"})) == {"c": 1, "f": 3, "a": 4}
    assert styles(rename_classes(corpus, {"c": "z", "d": "z"})) == {"z": 2, "f": 3, "a": 4}
    assert styles(rename_classes(corpus, {"c": "d", "d": "c", "a": "b"})) == {"d": 1, "c": 2, "f": 3, "b": 4}
    assert styles(relabel(corpus, [0], "b"))["b"] == 0
    save_project(Project.start(corpus), tmp_path / "p.wbproject", Progress())
    assert styles(load_project(tmp_path / "p.wbproject", Progress())[0].corpus) == styles(corpus)


def test_numbers_are_listed_by_size_but_stored_as_before():
    names = ["-1", "0.5", "2", "10", "step 2", "step 10"]
    assert sorted(set(names), key=natural_order) == names
    corpus = workbench.Corpus.from_texts(["a", "b"], [2, 10])
    assert (corpus.classes, corpus.listed) == (("10", "2"), (1, 0))
