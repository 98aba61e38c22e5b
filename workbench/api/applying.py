"""Using a trained model: loading it, labelling texts with it, and exporting it."""

import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from workbench.api.arguments import (
    as_model,
    as_path,
    as_paths,
    read_options,
)
from workbench.engine.applying.margin import USUAL_MARGIN, check_margin
from workbench.engine.base.progress import Progress
from workbench.engine.cluster.opening import scheduler_address
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.templates.files import load_templates
from workbench.engine.model import model as models
from workbench.engine.model.model import Model, raw_corpus
from workbench.engine.writing.exports import EXPORTS
from workbench.engine.writing.strict_json import strict


def load_model(path: str | os.PathLike[str], *, template_file: str | os.PathLike[str] | None = None) -> Model:
    """Read a saved model. Reading runs no code from the file.

    Args:
        path: A file that `Model.save`, `workbench train --out` or the window wrote.
        template_file: The Python file of templates that the model names, if it names one. That file is run.

    >>> workbench.train(workbench.read("sample:spam"), "naive-bayes", ["words"]).save("spam.wbmodel")
    >>> workbench.load_model("spam.wbmodel").classes
    ['ham', 'spam']
    """
    if template_file is not None:
        load_templates(as_path(template_file))
    return models.load_model(as_path(path), Progress())


def apply(
    model: Model,
    texts: Iterable[str] | Corpus,
    *,
    min_confidence: float = 0,
    shares_by: str | Sequence[str] = "",
    earlier: Iterable[str] | Corpus | None = None,
    margin: float = USUAL_MARGIN,
    out: str | os.PathLike[str] | None = None,
    label_columns: bool = False,
    scheduler: str = "",
) -> dict[str, Any]:
    """Label texts, say which to review, and estimate each class's share of them.

    The result has the lists `labels`, `confidence` and `review`, and the keys that `predict --json` prints
    beside its predictions.

    Args:
        model: From `train` or `load_model`.
        texts: Strings, or a `Corpus`. If it has labels, the model is scored on them.
        min_confidence: A label whose confidence is below this is marked "unsure".
        shares_by: Also give the shares for each value of this column, or of a list of two columns. Dates
            are grouped by month.
        earlier: The texts of earlier months. The result then has `new_topics` and `changes`.
        margin: If some texts are random checks, `checks` says how many more are needed to know every share
            to within this margin.
        out: Where to write the corpus's own columns with the labels beside them, as `--keep-types` does.
        label_columns: In that file, also write a column of 0 and 1 for each label.
        scheduler: The address of a Dask cluster that you trust, to label on. The result is the same.

    >>> model = workbench.train(workbench.read("sample:spam"), "svm", ["words"])
    >>> found = workbench.apply(model, ["claim your free prize now", "zxq vlk"], min_confidence=0.8)
    >>> found["labels"][0], found["review"], sorted(found["shares"])
    ('spam', [None, 'unfamiliar'], ['ham', 'spam'])
    """
    from workbench.engine.workflows.batches import apply_model
    from workbench.engine.workflows.sheets import confidences, write_predictions

    corpus = texts if isinstance(texts, Corpus) else raw_corpus(texts)
    before = [] if earlier is None else [earlier if isinstance(earlier, Corpus) else raw_corpus(earlier)]
    check_margin(margin)
    applied = apply_model(
        as_model(model),
        lambda _: [corpus],
        Progress(),
        min_confidence,
        shares_by,
        [lambda _: before] * len(before),
        scheduler_address(scheduler),
    )
    found = applied.results
    if out is not None:
        write_predictions(
            as_path(out),
            [found],
            Progress(),
            keep_types=True,
            least=min_confidence,
            indicators=label_columns,
            warn=warnings.warn,
        )
    lists = {
        "labels": found.to_list(),
        "confidence": confidences(found),
        "review": found.review_reasons(min_confidence),
    }
    return lists | strict(applied.to_json(margin)) | {"warnings": applied.warnings}


def apply_files(
    model: Model,
    *paths: str | os.PathLike[str],
    out_dir: str | os.PathLike[str],
    out_format: str = "",
    min_confidence: float = 0,
    shares_by: str | Sequence[str] = "",
    margin: float = USUAL_MARGIN,
    label_columns: bool = False,
    scheduler: str = "",
    **reading: Any,
) -> dict[str, Any]:
    """Label files of any size, and write one labelled file for each.

    Returns the dictionary that `workbench predict --out-dir --json` prints.
    If it is called again, as after a crash, the files that were finished are not labelled again.

    Args:
        model: From `train` or `load_model`.
        paths: Files, or folders of them, such as a folder of Parquet parts.
        out_dir: The folder for the outputs. They have the columns that `apply` writes.
        out_format: "csv", "tsv", "jsonl", "xlsx" or "conll". By default, each file's own, or else "csv".
        min_confidence: A label whose confidence is below this is marked "unsure".
        shares_by: Also give the shares for each value of this column, or of a list of two columns. Dates
            are grouped by month.
        margin: As for `apply`.
        label_columns: Also write a column of 0 and 1 for each label.
        scheduler: The address of a Dask cluster that you trust, to label on. The outputs are the same.
        reading: The options of `read`, such as `text_column="body"`.

    >>> model = workbench.train(workbench.read("sample:spam"), "svm", ["words"])
    >>> _ = Path("may.csv").write_text("id,text\\n1,claim your free prize now\\n2,see you at home\\n")
    >>> _ = Path("june.csv").write_text("id,text\\n3,I will be late\\n")
    >>> done = workbench.apply_files(model, "may.csv", "june.csv", out_dir="labelled")
    >>> done["texts"], [Path(each["out"]).name for each in done["files"]]
    (3, ['may.csv', 'june.csv'])
    """
    from workbench.engine.workflows.label_file import FileOptions
    from workbench.engine.workflows.many_files import label_files

    check_margin(margin)
    by = tuple(filter(None, [shares_by] if isinstance(shares_by, str) else shares_by))
    options = FileOptions(
        read_options(reading), min_confidence, by, keep_types=True, label_columns=label_columns
    )
    how = {"out_format": str(out_format), "scheduler": scheduler_address(scheduler)}
    done = label_files(
        as_model(model), as_paths(paths), Path(as_path(out_dir)).expanduser(), options, Progress(), **how
    )
    return strict(done.to_json(margin))


def export(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model as one Python file that needs only the standard library.

    Args:
        model: A linear model or Naive Bayes, on words, n-grams, patterns, context and collocations.
        path: A name that ends in ".py".

    >>> workbench.export(workbench.train(workbench.read("sample:spam")), "spam_filter.py")
    >>> import runpy
    >>> runpy.run_path("spam_filter.py")["predict"](["claim your free prize now"])
    ['spam']
    """
    from workbench.engine.applying.portable.export import write_portable

    write_portable(as_model(model), EXPORTS["standalone"].to(as_path(path)).path, Progress())
