import csv
import json

import numpy as np
import openpyxl
import pytest
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import CountVectorizer

import workbench
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.workflows.exports import write_matrix, write_weights
from workbench.engine.writing.tables import write_table

RISKY = ["=1+1", "+call", "-x", "@SUM(A1)", "\t=1", " =1", "<r>a&b</r>", "http://example.org", "{=1}"]


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_csv_holds_no_formula_and_keeps_accents_and_numbers(tmp_path):
    write_table(tmp_path / "a.csv", ["=head"], [[cell] for cell in [*RISKY[:6], "-1.5", -2.0, 'é, "x"\ny']])
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    cells = [cell for (cell,) in read_csv(tmp_path / "a.csv")]
    assert cells == ["'=head", *(f"'{cell}" for cell in RISKY[:6]), "-1.5", "-2.0", 'é, "x"\ny']


def test_xlsx_holds_text_as_text(tmp_path):
    write_table(tmp_path / "a.xlsx", ["=head", "n"], [[cell, 0.5] for cell in [*RISKY, "007"]])
    texts, numbers = openpyxl.load_workbook(tmp_path / "a.xlsx").active.columns
    assert [cell.value for cell in texts] == ["=head", *RISKY, "007"]
    assert {(cell.data_type, cell.hyperlink) for cell in texts} == {("s", None)}
    assert numbers[1].value == 0.5


def test_json_lines_are_strict(tmp_path):
    write_table(tmp_path / "a.jsonl", ["text", "score"], [["=é\n\udc80", -np.inf]])
    assert json.loads((tmp_path / "a.jsonl").read_bytes()) == {"text": "=é\n\udc80", "score": None}


def test_a_table_that_would_lose_text_is_refused(tmp_path):
    with pytest.raises(WorkbenchError, match=r"row 2 .*Use \.csv"):
        write_table(tmp_path / "a.xlsx", ["text"], [["x" * 40_000]])
    with pytest.raises(WorkbenchError, match="end its name"):
        write_table(tmp_path / "a.doc", ["text"], [])
    assert not list(tmp_path.iterdir())


def test_the_weights_give_the_models_scores(tmp_path):
    corpus = workbench.Corpus.from_texts(["win cash", "lunch at one", "win big", "at home"] * 2, "abac" * 2)
    model = workbench.train(corpus, "maxent", ["words"], "count")
    write_weights(model, tmp_path / "w.csv", Progress())
    header, *rows = read_csv(tmp_path / "w.csv")
    weights = {(label, feature): float(weight) for label, feature, weight in rows}
    assert (header, len(weights)) == (["class", "feature", "weight"], 3 * 7)
    assert rows[0][:2] == ["a", "word:win"]
    bias, scores = model.scores(["", "win at"])
    sums = [weights[label, "word:win"] + weights[label, "word:at"] for label in "abc"]
    np.testing.assert_allclose(sums, scores - bias, atol=1e-6)


def test_the_matrix_is_scikit_learns_and_leaves_out_the_sealed_part(tmp_path):
    texts = [f"w{n % 7} w{n % 3} only{n}" for n in range(60)]
    corpus = workbench.Corpus.from_texts(texts, "xyz" * 20)
    run = workbench.evaluate(corpus, "maxent", ["words"], "count", split="60/20/20")
    train, dev, names = write_matrix(run, "", tmp_path / "m.svm", Progress())
    key = read_csv(names)[1:]
    words = [name.removeprefix("word:") for kind, _, name in key if kind == "feature"]
    assert [row[1:] for row in key if row[0] == "class"] == [["1", "x"], ["2", "y"], ["3", "z"]]
    assert not {f"only{row}" for row in run.split.test} & set(words)
    for path, rows in ((train, run.split.train), (dev, run.split.dev)):
        X, y = load_svmlight_file(path, n_features=len(words), zero_based=False)
        expected = CountVectorizer(vocabulary=words).transform([texts[row] for row in rows])
        assert (expected != X).nnz == 0
        assert y.tolist() == [row % 3 + 1 for row in rows]
