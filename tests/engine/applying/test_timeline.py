"""The periods of several batches come in order, and each has a plain name of its own."""

import numpy as np
import pytest

from workbench.engine.applying.timeline import Timeline
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.runs.batch import FileBatch, ModelVersion


def batch_of(name, months, label=()):
    days = [f"2014-{month:02}-{1 + at % 28:02}" for month in months for at in range(60)]
    size = len(days)
    corpus = Corpus([""] * size, [label] * size, [""] * size, name=name, columns={"date": days})
    return FileBatch(corpus, ModelVersion(("a", "b"), lack="None."), [("a",)] * size, np.zeros(size))


@pytest.mark.parametrize(
    ("first", "second", "unit", "names"),
    [
        ((1, 2), (3, 4), "month", ["January 2014", "February 2014", "March 2014", "April 2014"]),
        ((1, 11), (8, 9, 11, 12), "batch", ["old.csv", "new.csv"]),
        ((1, 3), (3, 5), "batch", ["old.csv", "new.csv"]),
        ((4,), (1, 6), "batch", ["old.csv", "new.csv"]),
        ((1, 3), (3,), "batch", ["January 2014", "March 2014", "new.csv"]),
    ],
)
def test_batches_whose_months_overlap_are_one_point_each(first, second, unit, names):
    batches = [batch_of("old.csv", first), batch_of("new.csv", second)]
    timeline = Timeline.of(batches, batches[-1], Progress())
    assert [name for (name,) in timeline.trend.groups] == names and timeline.unit == unit


def test_files_of_one_name_are_numbered():
    batches = [batch_of("mail.csv", (1, 3)), batch_of("mail.csv", (2, 4))]
    names = Timeline.of(batches, batches[-1], Progress()).names
    assert list(names.values()) == ["mail.csv (batch 1)", "mail.csv (batch 2)"]


def test_exact_shares_say_that_they_count_the_labels_of_the_file():
    batch = batch_of("mail.csv", (1,), ("b",))
    shares = Timeline.of([batch], batch, Progress()).current.whole.shares
    assert shares.estimate.tolist() == [0, 1] and shares.counted.tolist() == [1, 0]
    assert shares.basis.startswith("The texts came with labels in their file.")
