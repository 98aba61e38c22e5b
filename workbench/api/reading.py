"""Reading a corpus."""

import os
from collections.abc import Mapping, Sequence

from workbench.api.arguments import (
    as_paths,
    read_options,
)
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.workflows.project_corpus import open_corpus


def read(
    *paths: str | os.PathLike[str],
    format: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    quote: str | None = None,
    header: bool | int | None = None,
    sheet: str | None = None,
    text_column: str | Sequence[str] | None = None,
    label_column: str | None = None,
    group_column: str | None = None,
    roles: Mapping[str, str] | None = None,
    map_label: Mapping[str, str] | None = None,
    multi_label: str | None = None,
    target: str | None = None,
    key: str | os.PathLike[str] | None = None,
    join: str | None = None,
    labelled: bool = True,
) -> Corpus:
    r"""Read files, folders or archives as one corpus. Workbench guesses any option that you leave out.

    Args:
        paths: Paths, or a name such as "sample:spam". From a project or a lesson, you get its corpus,
            and `train` and `evaluate` then start from its recipe.
        format: The file format, such as "csv" or "conll".
        encoding: The encoding of the file, such as "utf-8" or "cp1252".
        delimiter: One character between the columns, or "tab", "comma", "semicolon", "pipe" or "space".
        quote: The character that quotes a cell, or "none" when cells are not quoted.
        header: The row of column names, counted from 1. Give 0 or False if there is none.
        sheet: The sheet of a workbook. Give a sheet or a column by its name, or by its number from 1.
        text_column: The column of texts, or several to join.
        label_column: The column of labels, or "none" if the texts have no labels yet.
        group_column: Documents with the same value in this column are never divided between
            training and testing.
        roles: A dictionary that says what each column is for: "text", "label", "target", "group",
            "field", "id", "part" or "ignored".
        map_label: A dictionary from old labels to new ones. A new label of "" removes the label.
        multi_label: What to do if a cell has several labels. "first" keeps the first, and "whole" takes
            the whole cell as one label. A label's name asks only whether that label is among them.
        target: The word whose senses are the labels.
        key: The file of correct answers for a Senseval corpus.
        join: How a file of labels matches a file of texts: "line", or a column that both have.
        labelled: Give False for texts that have no labels, and that a model is going to label.

    Raises:
        WorkbenchError: A file cannot be read. The message says which argument to change.

    >>> _ = Path("reviews.csv").write_text("review,stars\nloved it,5\ndull plot,1\n")
    >>> corpus = workbench.read("reviews.csv", label_column="stars", map_label={"5": "good", "1": "bad"})
    >>> len(corpus), corpus.classes
    (2, ('bad', 'good'))
    """
    options = read_options(
        {name: value for name, value in locals().items() if name not in ("paths", "labelled")}
    )
    return open_corpus(as_paths(paths), options, Progress(), labelled=labelled, may_lack_labels=True)
