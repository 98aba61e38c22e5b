"""A template file runs in another process. It must give what it would give here, and it can be stopped."""

import runpy
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import workbench
from tests.endless_templates import ENDLESS, is_stuck, wait_until_stuck, write_endless
from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.templates.files import load_templates
from workbench.engine.features.text import cleaning
from workbench.engine.features.text.wording import Wording

pytestmark = pytest.mark.usefixtures("own_templates")

EVERYTHING = """import workbench

@workbench.register_template
class Everything(workbench.DocumentTemplate):
    name = "everything"
    help = "Reads all that a document has."
    emphasis = 0.5
    count: int = workbench.option(2, "How many words.", low=1, high=5, usual=(1, 3))
    side: str = workbench.option("left", "Which end.", choices=("left", "right"))
    extra: tuple = workbench.option(("a",), "More names.")

    def features(self, document):
        yield f"{self.side} {self.extra} {document.words[: self.count]}"
        yield repr((document.target, document.target_index, document.tags, document.fields))
        yield workbench.Feature(repr(document.spans[-1]), document.spans[-1])
        yield "length", len(document.text)
"""
TEXTS = ["They [[serve]] fish, naïvely \ud800", "to [[serve]]\nas 主席"]


def rows_of(template, corpus, progress=None):
    blocks = FeatureCache(corpus).blocks(template, Wording(), progress or Progress())
    return [[block.row(row) for block in blocks] for row in range(len(corpus))]


def load(folder, code):
    (path := folder / "mine.py").write_text(code, encoding="utf-8")
    return load_templates(path)[0]


@pytest.mark.parametrize("copies", [1, 700])
def test_a_file_gives_what_its_class_gives_in_this_process(tmp_path, copies):
    corpus = workbench.Corpus.from_texts(TEXTS * copies, fields={"by": ["Ann", "Bo"] * copies})
    corpus = replace(corpus, tags=[[(0, 4, "PRP"), (5, 10, "VB")], []] * copies)
    (path := tmp_path / "mine.py").write_text(EVERYTHING, encoding="utf-8")
    here, (apart,) = runpy.run_path(str(path))["Everything"], load_templates(path)
    assert (apart.options(), apart.help, apart.emphasis) == (here.options(), here.help, 0.5)
    values = {"count": 3, "side": "right", "extra": ("x", "y")}
    assert rows_of(apart(**values), corpus) == rows_of(here(**values), corpus)
    source = FeatureCache(corpus.take([1])).source(Wording(), Progress())
    assert list(apart().mentions(source)) == [("everything:(13, 14)", (13, 14))]


def test_the_function_runs_once_for_each_document_and_its_printing_is_seen(tmp_path, capsys):
    kind = load(tmp_path, "print('loaded')\ndef features(d):\n    print(d.text)\n    return d.words\n")
    rows_of(kind(), workbench.Corpus.from_texts(["one", "two"]))
    assert tuple(capsys.readouterr()) == ("", "loaded\none\ntwo\n")


def test_a_class_keeps_its_other_methods(tmp_path):
    kind = load(tmp_path, EVERYTHING + "\n    def in_words(self, value, words):\n        return value * 2\n")
    assert kind().in_words("a", list) == "aa"
    assert rows_of(kind(), workbench.Corpus.from_texts(["one"]))[0][1] == {"everything:length": 3}


def test_a_file_that_ends_python_gets_a_message(tmp_path):
    kind = load(tmp_path, "import os\ndef features(document):\n    os._exit(1)\n")
    with pytest.raises(WorkbenchError, match=r"Python stopped .* mine\.py"):
        rows_of(kind(), workbench.Corpus.from_texts(["one"]))


@pytest.mark.parametrize("how", ENDLESS)
def test_cancel_ends_a_template_that_never_would(tmp_path, how):
    corpus, progress, path = workbench.Corpus.from_texts(["one"]), Progress(), write_endless(tmp_path, how)
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(lambda: rows_of(load_templates(path, progress)[0](), corpus, progress))
        try:
            wait_until_stuck(tmp_path)
        finally:
            progress.cancel()
        with pytest.raises(Cancelled):
            job.result(60)
    assert not is_stuck(tmp_path)
    mended = load(tmp_path, "def features(document):\n    return document.words\n")
    assert rows_of(mended(), corpus)[0][0] == {"mine:one": 1}


def test_cancel_is_heard_between_documents_while_a_cleaning_pattern_runs(monkeypatch):
    progress, seen = Progress(), []
    monkeypatch.setattr(cleaning, "spans_matching", lambda *given: seen.append(progress.cancel()) or [])
    cache = FeatureCache(workbench.Corpus.from_texts(["a"] * 50))
    with pytest.raises(Cancelled):
        _ = cache.source(Wording(cleaning=cleaning.Cleaning(patterns=("b",))), progress).corpus
    assert len(seen) == 1
