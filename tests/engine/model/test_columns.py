"""A document gets the same scores whatever file it arrives in."""

import numpy as np
import pytest

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.reading.read import ReadOptions
from workbench.engine.workflows.predict import PredictionStream, from_files

ROWS = [("ab"[n % 2], n % 2 * 4 + n / 50, 9 - n % 2 * 3 - n / 40) for n in range(40)]


@pytest.fixture
def table(tmp_path):
    def table(name, rows):
        path = tmp_path / name
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
        return str(path)

    return table


def scores(model, path):
    labelling = PredictionStream(model, from_files(model, [path], ReadOptions()), Progress())
    return np.vstack([found.scores for found in labelling])


@pytest.mark.parametrize("header", [[], [("label", "width", "height")]])
@pytest.mark.parametrize("first", [0, 1])
def test_a_table_with_no_header_has_the_training_columns_with_or_without_the_label(table, header, first):
    corpus = workbench.read(table("old.csv", header + ROWS))
    model = workbench.train(corpus)
    new = table("new.csv", [row[first:] for row in ROWS[:4]])
    assert np.allclose(scores(model, new), model.scores(corpus)[:4])


def test_a_script_gives_numbers_as_fields(table):
    corpus = workbench.read(table("old.csv", [("label", "width", "height"), *ROWS]))
    model = workbench.train(corpus)
    _, widths, heights = zip(*ROWS, strict=True)
    new = workbench.Corpus.from_texts([""] * len(ROWS), fields={"height": heights, "width": widths})
    assert np.allclose(model.scores(new), model.scores(corpus))


@pytest.mark.parametrize(
    ("values", "new_rows"),
    [(["1", "2", "urgent", "none set"], [0, 1]), (["5", "1", *"6172839", "unknown"], [0, 9])],
    ids=["codes that look like amounts", "amounts that look like codes"],
)
def test_a_field_is_read_as_it_was_in_training(table, values, new_rows):
    header = ("text", "level", "label")
    rows = [(f"some words here {n}", values[n % len(values)], "ab"[n % 2]) for n in range(40)]
    corpus = workbench.read(table("old.csv", [header, *rows]))
    model = workbench.train(corpus, templates="words,metadata")
    new = table("new.csv", [header[:2], *(rows[row][:2] for row in new_rows)])
    assert np.allclose(scores(model, new), model.scores(corpus)[new_rows])


def test_a_model_with_nothing_to_read_refuses_instead_of_giving_one_label_to_all(table):
    numbers = table("numbers.csv", [("label", "width", "height"), *ROWS])
    with pytest.raises(workbench.WorkbenchError, match='reads the columns "width", "height"'):
        workbench.train(workbench.read(numbers)).predict(["1.5,2.5"])
    of_texts = workbench.train(workbench.Corpus.from_texts(["goal", "vote"] * 2, ["a", "b"] * 2))
    with pytest.raises(workbench.WorkbenchError, match="text_column="):
        scores(of_texts, numbers)
