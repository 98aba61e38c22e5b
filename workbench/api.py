"""The functions that `workbench` exports."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from workbench.engine.asking.requests import sending_through
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.cluster.opening import scheduler_address
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.from_python import as_cell
from workbench.engine.corpus.labels.codebook import Codebook, Definition
from workbench.engine.features.templates.base import Template
from workbench.engine.features.templates.files import load_templates
from workbench.engine.model import model as models
from workbench.engine.model.model import Model, raw_corpus
from workbench.engine.model.recipe import Recipe, build_recipe
from workbench.engine.reading.codebooks import read_codebook
from workbench.engine.reading.read import ReadOptions
from workbench.engine.runs.run import Run
from workbench.engine.workflows.codebooks import codebook_recipe, described, unread_codebook
from workbench.engine.workflows.evaluate import score_ablation, score_recipe
from workbench.engine.workflows.project_corpus import open_corpus, starting_recipe
from workbench.engine.workflows.train import train_model
from workbench.engine.writing.exports import EXPORTS
from workbench.engine.writing.strict_json import strict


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
    r"""Read files, folders or archives as one corpus. Whatever is not given is guessed.

    Args:
        paths: Paths, or a name such as "sample:spam". A project or a lesson gives its corpus, and
            brings its recipe to `train` and `evaluate`.
        format: A reader's name, such as "csv" or "conll".
        encoding: A name such as "utf-8" or "cp1252".
        delimiter: One character, or "tab", "comma", "semicolon", "pipe" or "space".
        quote: One character, or "none" when cells are not quoted.
        header: The header's row, counted from 1; 0 or False when there is none.
        sheet: A workbook's sheet. Sheets and columns go by name, or by number from 1.
        text_column: The column of texts, or several to join.
        label_column: The column of labels, or "none" if the texts have no labels yet.
        group_column: Documents with the same value here stay on one side of every split.
        roles: Column to "text", "label", "target", "group", "field", "id", "part" or "ignored".
        map_label: Old label to new. A new label of "" leaves the documents unlabelled.
        multi_label: Of several labels a text, "first", or the one label to set against the rest.
            "whole" takes each cell as one label.
        target: The word whose senses are the labels.
        key: A Senseval answer key.
        join: How a file of labels matches a file of texts: "line", or a column that both have.
        labelled: False for texts that are to be predicted.

    Raises:
        WorkbenchError: A file cannot be read. The message names the argument that cures it.

    >>> _ = Path("reviews.csv").write_text("review,stars\nloved it,5\ndull plot,1\n")
    >>> corpus = workbench.read("reviews.csv", label_column="stars", map_label={"5": "good", "1": "bad"})
    >>> len(corpus), corpus.classes
    (2, ('bad', 'good'))
    """
    options = _read_options(
        {name: value for name, value in locals().items() if name not in ("paths", "labelled")}
    )
    return open_corpus(_paths(paths), options, Progress(), labelled=labelled, may_lack_labels=True)


def _read_options(arguments: Mapping[str, Any]) -> ReadOptions:
    if unknown := arguments.keys() - vars(ReadOptions()).keys():
        raise WorkbenchError(f"There is no reading option named {min(unknown)}. See help(workbench.read).")
    given = {name: value for name, value in arguments.items() if value is not None}
    for name, value in given.items():
        if name in ("roles", "map_label"):
            if not isinstance(value, Mapping):
                raise WorkbenchError(f"Give {name} as a dictionary, not {value!r:.40}.")
            given[name] = {as_cell(old): as_cell(new) for old, new in value.items()}
        elif name == "text_column" and isinstance(value, list | tuple):
            given[name] = tuple(map(str, value))
        elif name != "header":
            given[name] = str(value)
    return ReadOptions(**given)


def _paths(paths: Iterable[object]) -> list[str]:
    return [_path(path) for some in paths for path in (some if isinstance(some, list | tuple) else [some])]


def _path(path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise WorkbenchError(f"Give a file's path, not {path!r:.40}.")
    return os.fsdecode(path)


def _recipe(
    corpus: Corpus,
    saved: Mapping[str, Any] | Recipe | None,
    learner: str | None,
    templates: Iterable[str | Template] | None,
    weighting: str | None,
    options: dict[str, Any],
    from_codebook: bool = False,
) -> Recipe:
    _check_corpus(corpus)
    named: dict[str, Any] = {name: options.pop(name) for name in ("seed", "split") if name in options}
    files = options.pop("template_file", None) or ()
    paths = files if isinstance(files, list | tuple) else [files]
    named["own"] = [kind for path in paths for kind in load_templates(_path(path))]
    if not isinstance(saved, Recipe):
        saved = starting_recipe(corpus) if saved is None else Recipe.from_json(saved)
    saved = codebook_recipe(saved, corpus) if from_codebook else saved
    built = build_recipe(
        saved,
        learner=learner,
        templates=templates,
        weighting=weighting,
        **named,
        settings=options,
        classes=corpus.classes,
    )
    for note in unread_codebook(built) if from_codebook else ():
        warnings.warn(note, stacklevel=3)
    return built


def _check_corpus(corpus: object) -> None:
    if not isinstance(corpus, Corpus):
        raise WorkbenchError(
            "Give a Corpus, from workbench.read(path) or workbench.Corpus.from_texts(texts, labels)."
        )


def _described(corpus: Corpus, codebook: object) -> Corpus:
    if codebook is None:
        return corpus
    _check_corpus(corpus)
    if isinstance(codebook, Mapping):
        given = (Definition(as_cell(name).strip(), as_cell(text)) for name, text in codebook.items())
        codebook = Codebook(tuple(each for each in given if each.name))
    elif not isinstance(codebook, Codebook):
        codebook = read_codebook(_path(codebook), Progress())
    joined = described(corpus, codebook)
    for note in joined.warnings:
        if note not in corpus.warnings:
            warnings.warn(note, stacklevel=3)
    return joined


def _test(test: object) -> Corpus | None:
    if test is not None and not isinstance(test, Corpus):
        raise WorkbenchError("Give test as a Corpus, such as test=workbench.read(path).")
    return test


def train(
    corpus: Corpus,
    learner: str | None = None,
    templates: Iterable[str | Template] | None = None,
    weighting: str | None = None,
    *,
    recipe: Mapping[str, Any] | Recipe | None = None,
    codebook: str | os.PathLike[str] | Mapping[str, str] | Codebook | None = None,
    **options: Any,
) -> Model:
    """Learn from every labelled document. What is not given has a default that suits the corpus.

    Doubts, such as a class with one example, go through Python's `warnings`.

    Args:
        corpus: From `read` or `Corpus.from_texts`.
        learner: A name such as "svm", "maxent" or "naive-bayes".
        templates: Feature templates, as names such as "words" or as instances.
        weighting: How counts become values, such as "binary" or "tfidf".
        recipe: A run's `recipe`, or one from `workbench train --json`. Other arguments override it.
        codebook: A table of classes, or a dictionary from each class's name to its description. The model
            then learns from it and from the unlabelled texts too, and the corpus needs no labels.
        options: `seed`, `template_file` and those of `--set`, with `_` for `-`, such as
            `C=1.0` or `min_count=2`.

    >>> model = workbench.train(workbench.read("sample:spam"), "svm", ["words"], "tfidf", C=1.0)
    >>> model.predict(["claim your free prize now", "sorry, I will be home late"])
    ['spam', 'ham']
    """
    corpus = _described(corpus, codebook)
    chosen = _recipe(corpus, recipe, learner, templates, weighting, options, codebook is not None)
    model, notes = train_model(corpus, chosen, Progress())
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return model


def evaluate(
    corpus: Corpus,
    learner: str | None = None,
    templates: Iterable[str | Template] | None = None,
    weighting: str | None = None,
    *,
    cv: int | None = None,
    test: Corpus | None = None,
    open_test: bool = False,
    recipe: Mapping[str, Any] | Recipe | None = None,
    codebook: str | os.PathLike[str] | Mapping[str, str] | Codebook | None = None,
    **options: Any,
) -> Run:
    """Score a recipe on documents that it did not learn from: by default, the dev part.

    Args:
        corpus: From `read` or `Corpus.from_texts`.
        learner: A name such as "svm", "maxent" or "naive-bayes".
        templates: Feature templates, as names such as "words" or as instances.
        weighting: How counts become values, such as "binary" or "tfidf".
        cv: Cross-validate with this many folds.
        test: Learn from all of `corpus`, and score this one.
        open_test: Score the sealed test part.
        recipe: A run's `recipe`, or one from `workbench train --json`. Other arguments override it.
        codebook: As for `train`.
        options: `seed`, `split`, `template_file` and those of `--set`, with `_` for `-`.

    >>> texts = ["claim your free prize", "sorry, I will be home late"]
    >>> new = workbench.Corpus.from_texts(texts, ["spam", "ham"])
    >>> run = workbench.evaluate(workbench.read("sample:spam"), "naive-bayes", ["words"], test=new)
    >>> run.evaluated, run.accuracy
    (2, 1.0)
    """
    corpus = _described(corpus, codebook)
    chosen = _recipe(corpus, recipe, learner, templates, weighting, options, codebook is not None)
    return score_recipe(corpus, chosen, Progress(), test=_test(test), cv=cv, open_test=open_test)


def tune(
    corpus: Corpus,
    learner: str | None = None,
    templates: Iterable[str | Template] | None = None,
    weighting: str | None = None,
    *,
    budget: float = 60,
    test: Corpus | None = None,
    scheduler: str = "",
    recipe: Mapping[str, Any] | Recipe | None = None,
    **options: Any,
) -> Run:
    """Search for a better recipe, and score the best one on documents that the search never saw.

    Args:
        corpus: From `read` or `Corpus.from_texts`.
        learner: The learner from which the search starts.
        templates: The templates from which it starts.
        weighting: The weighting from which it starts.
        budget: The seconds to spend.
        test: Search on all of `corpus`, and score this one.
        scheduler: The address of a Dask cluster that you trust, to run the trials on.
        recipe: As for `evaluate`.
        options: As for `evaluate`.

    >>> corpus = workbench.read("sample:spam")
    >>> best = workbench.tune(corpus, budget=1)
    >>> workbench.train(corpus, recipe=best.recipe).classes
    ['ham', 'spam']
    """
    from workbench.engine.workflows.tune import tune_recipe

    start = _recipe(corpus, recipe, learner, templates, weighting, options)
    return tune_recipe(corpus, start, budget, Progress(), test=_test(test), scheduler=scheduler).best_run(
        Progress()
    )


def ablate(
    corpus: Corpus,
    learner: str | None = None,
    templates: Iterable[str | Template] | None = None,
    weighting: str | None = None,
    *,
    cv: int | None = None,
    test: Corpus | None = None,
    worth: bool = False,
    scheduler: str = "",
    recipe: Mapping[str, Any] | Recipe | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Score a recipe whole, and then without each template in turn. Gives what `ablate --json` prints.

    Args:
        corpus: From `read` or `Corpus.from_texts`.
        learner: A name such as "svm", "maxent" or "naive-bayes".
        templates: The templates to leave out one by one.
        weighting: How counts become values, such as "binary" or "tfidf".
        cv: Cross-validate with this many folds.
        test: Learn from all of `corpus`, and score this one.
        worth: Also give `worth`, each template's share of the gain over the baseline.
        scheduler: The address of a Dask cluster that you trust, to train on. The scores are the same.
        recipe: As for `evaluate`.
        options: As for `evaluate`.

    >>> grid = workbench.ablate(workbench.read("sample:spam"), "svm", ["words", "bigrams"])
    >>> [row["without"] for row in grid["rows"]]
    [None, 'words', 'bigrams']
    """
    chosen = _recipe(corpus, recipe, learner, templates, weighting, options)
    grid = score_ablation(corpus, [chosen], Progress(), _test(test), cv, worth, scheduler_address(scheduler))
    return strict(grid.to_json())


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
        load_templates(_path(template_file))
    return models.load_model(_path(path), Progress())


def apply(
    model: Model,
    texts: Iterable[str] | Corpus,
    *,
    min_confidence: float = 0,
    shares_by: str | Sequence[str] = "",
    earlier: Iterable[str] | Corpus | None = None,
    margin: float = 0.03,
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
        min_confidence: A label that is less sure than this is marked "unsure".
        shares_by: A column to give shares for each value of, or a list of two. Dates go by month.
        earlier: The texts of earlier months. The result then has `new_topics` and `changes`.
        margin: With random checks among the texts, `checks` says how many more would give this precision.
        out: Where to write the corpus's own columns with the labels beside them, as `--keep-types` does.
        label_columns: In that file, also write a column of 0 and 1 for each label.
        scheduler: The address of a Dask cluster that you trust, to label on. The result is the same.

    >>> model = workbench.train(workbench.read("sample:spam"), "svm", ["words"])
    >>> found = workbench.apply(model, ["claim your free prize now", "zxq vlk"], min_confidence=0.8)
    >>> found["labels"][0], found["review"], sorted(found["shares"])
    ('spam', [None, 'unfamiliar'], ['ham', 'spam'])
    """
    from workbench.engine.applying.margin import check_margin
    from workbench.engine.workflows.batches import apply_model
    from workbench.engine.workflows.sheets import confidences, write_predictions

    corpus = texts if isinstance(texts, Corpus) else raw_corpus(texts)
    before = [] if earlier is None else [earlier if isinstance(earlier, Corpus) else raw_corpus(earlier)]
    check_margin(margin)
    applied = apply_model(
        _model(model),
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
            _path(out),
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
    margin: float = 0.03,
    label_columns: bool = False,
    scheduler: str = "",
    **reading: Any,
) -> dict[str, Any]:
    """Label files of any size, and write one output for each. Gives what `predict --out-dir --json` prints.

    If it is called again, as after a crash, the files that were finished are not labelled again.

    Args:
        model: From `train` or `load_model`.
        paths: Files, or folders of them, such as a folder of Parquet parts.
        out_dir: The folder for the outputs. They have the columns that `apply` writes.
        out_format: "csv", "tsv", "jsonl", "xlsx" or "conll". By default, each file's own, or else "csv".
        min_confidence: A label that is less sure than this is marked "unsure".
        shares_by: A column to give shares for each value of, or a list of two. Dates go by month.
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
    from workbench.engine.applying.margin import check_margin
    from workbench.engine.workflows.label_file import FileOptions
    from workbench.engine.workflows.many_files import label_files

    check_margin(margin)
    by = tuple(filter(None, [shares_by] if isinstance(shares_by, str) else shares_by))
    options = FileOptions(
        _read_options(reading), min_confidence, by, keep_types=True, label_columns=label_columns
    )
    how = {"out_format": str(out_format), "scheduler": scheduler_address(scheduler)}
    done = label_files(
        _model(model), _paths(paths), Path(_path(out_dir)).expanduser(), options, Progress(), **how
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

    write_portable(_model(model), EXPORTS["standalone"].to(_path(path)).path, Progress())


def _model(model: object) -> Model:
    if not isinstance(model, Model):
        raise WorkbenchError("Give a Model, from workbench.train(corpus) or workbench.load_model(path).")
    return model


def allow_sending(server: str, *, allow_http: bool = False) -> AbstractContextManager[None]:
    """Within this `with` block, the learner `prompt` may send texts to one server. Elsewhere it sends none.

    The key is taken from WORKBENCH_API_KEY, or else from the system's keyring.

    Args:
        server: The base address of an OpenAI-compatible API. Any other server is still refused.
        allow_http: Let the texts and the key go unencrypted to another computer.

    >>> corpus, address = workbench.read("sample:spam"), "http://127.0.0.1:8080/v1"
    >>> with workbench.allow_sending(address):
    ...     model = workbench.train(corpus, "prompt", server=address, model="smollm2")
    >>> model.classes
    ['ham', 'spam']
    """
    from workbench.engine.workflows.ask import sender_to

    return sending_through(sender_to(str(server), allow_http))
