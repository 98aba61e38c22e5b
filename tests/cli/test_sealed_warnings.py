"""A command that uses a project's sealed texts still runs, and says so."""

import pytest

import workbench
from workbench.cli.dispatch import dispatch
from workbench.engine.base.progress import Progress
from workbench.engine.storage.project_file import load_project


@pytest.fixture
def warnings_of(tmp_path, monkeypatch, capsys, qapp):
    monkeypatch.chdir(tmp_path)
    for name, numbers in (("mine", range(60)), ("other", range(100, 140))):
        rows = "".join(f"{'ab'[n % 2]},w{n % 2} and only{n}x\n" for n in numbers)
        (tmp_path / f"{name}.csv").write_text(f"label,text\n{rows}", encoding="utf-8")

    def run(line):
        assert dispatch(line.split()) == 0
        return capsys.readouterr().err

    run("report mine.csv --learner naive-bayes --out p.wbproject")
    run("train other.csv --out m.wbmodel")
    return run


@pytest.mark.parametrize(
    "line",
    [
        "train other.csv --test p.wbproject",
        "train p.wbproject --test other.csv",
        "train p.wbproject:1 --cv 3",
        "train p.wbproject --open-test",
        "train p.wbproject --split 85/15/0",
        "train p.wbproject --split 45/15/40",
        "train p.wbproject --refit --out new.wbmodel",
        "tune p.wbproject --test other.csv --budget 1",
        "tune other.csv --test p.wbproject --budget 1",
        "plot other.csv --test p.wbproject --kind confusion --out c.png",
        "report other.csv --test p.wbproject --out r.py",
        "report p.wbproject --test other.csv --out r.py",
        "report p.wbproject --cv 3 --out r.py",
        "predict m.wbmodel p.wbproject",
        "inspect p.wbproject --documents",
    ],
)
def test_using_sealed_texts_is_warned_of(warnings_of, line):
    assert "of the test set" in warnings_of(line)


@pytest.mark.parametrize(
    "line",
    [
        "train p.wbproject --seed 3 --out new.wbmodel",
        "tune p.wbproject --budget 1",
        "report p.wbproject --learner svm --out p.wbproject",
        "inspect p.wbproject",
    ],
)
def test_leaving_them_alone_is_not(warnings_of, line):
    assert "of the test set" not in warnings_of(line)


@pytest.mark.parametrize("flags", ["--cv 3", "--open-test", "--split 45/15/40"])
def test_a_saved_project_counts_the_opening_once(warnings_of, flags):
    said = warnings_of(f"report p.wbproject {flags} --out p.wbproject")
    assert "records that its test set was opened" in said
    assert len(load_project("p.wbproject", Progress())[0].openings) == 1


def test_python_warns_too(warnings_of):
    corpus = workbench.read("p.wbproject")
    with pytest.warns(UserWarning, match="of the test set"):
        workbench.train(corpus)
    assert "of the test set" in " ".join(
        workbench.evaluate(workbench.read("other.csv"), test=corpus).warnings
    )
