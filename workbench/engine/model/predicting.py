"""Giving documents to a model's classifiers, and gathering their answers."""

from dataclasses import replace

import numpy as np

from workbench.engine.asking.requests import Request, require_replies
from workbench.engine.base.arrays import Rows
from workbench.engine.base.messages import Message, code_of
from workbench.engine.base.parallel import map_words
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.numbering import NO_CLASS
from workbench.engine.corpus.labels.sense_table import ClassTable, SenseTable, stored
from workbench.engine.corpus.marks import unmark
from workbench.engine.corpus.sentences import as_tokens, sentences_of
from workbench.engine.corpus.targets import find_target
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.of_document import cut_sentence
from workbench.engine.features.templates.base import NO_TARGET
from workbench.engine.learners.dataset import Inputs, batches
from workbench.engine.learners.prompting import requests_of
from workbench.engine.model.classifier import ModelContents
from workbench.engine.model.columns import as_in_training
from workbench.engine.model.predictions import Predictions

_BATCH = 4096


def predict(model: ModelContents, given: Corpus, progress: Progress) -> Predictions:
    """Score documents that the model has not met, finding their targets where they are not marked."""
    corpus = as_in_training(model, given, progress)
    if model.has_targets:
        corpus = _with_targets(model, corpus, progress)
    found = score_rows(model, FeatureCache(corpus, one_recipe=True), corpus, np.arange(len(corpus)), progress)
    if model.has_sequences and not corpus.has_sequences:
        found = _with_tokens(model, found, progress)
    return with_warnings(replace(found, corpus=given))


def with_warnings(found: Predictions) -> Predictions:
    """With what the user should know of these documents, such as that some lack a target word."""
    model, corpus = found.model, found.cache.corpus
    # Looking takes a pass over the corpus, and target words that need the same things lack the same things.
    distinct = {repr(model.tasks[task].preprocessor.needs): model.tasks[task] for task in found.by_task}
    notes = [note for task in distinct.values() for note in task.preprocessor.warnings_for(corpus)]
    if found.tagged is not None:
        notes = [note for note in notes if code_of(note) != NO_TARGET]
    unanswered = [
        row for positions in found.by_task.values() for row in positions[found.predicted[positions] < 0]
    ]
    if failed := sum(bool(corpus.texts[row].strip()) for row in unanswered):
        notes.append(
            Message(f"The language model gave no class for {counted(failed, 'text')}.", code="no-answer")
        )
    if lost := int((found.predicted < 0).sum()) - len(unanswered):
        cause = f"{lost:,} texts have none of the model's target words, and so get no label."
        notes.append(Message(cause, code="unknown-target"))
    return replace(found, warnings=tuple(dict.fromkeys(notes)))


def _with_tokens(model: ModelContents, found: Predictions, progress: Progress) -> Predictions:
    """Raw sentences are tagged whole. A text's own label is its marked token's, or else its first's."""
    texts = found.cache.corpus
    cut = [cut_sentence(text, texts.target(row)) for row, text in checked(enumerate(texts.texts), progress)]
    corpus = as_tokens([words for words, _ in cut])
    tagged = score_rows(
        model, FeatureCache(corpus, one_recipe=True), corpus, np.arange(len(corpus)), progress
    )
    starts = np.cumsum([0, *(len(words) for words, _ in cut)])
    marked = np.where(np.diff(starts) > 0, starts[:-1] + np.array([at for _, at in cut], np.intp), -1)
    if model.learner.tags_sentences:
        filled, rows = marked >= 0, marked[marked >= 0]
        stored(found.scores)[0][filled], found.predicted[filled] = tagged.scores[rows], tagged.predicted[rows]
    return replace(found, tagged=tagged, starts=starts, marked=marked)


def _with_targets(model: ModelContents, corpus: Corpus, progress: Progress) -> Corpus:
    task_of, forms = model.task_of_form, frozenset(model.task_of_form)
    texts, targets, tasks = [], [], []
    for row, text in enumerate(corpus.texts):
        progress.check()
        target, named = corpus.target(row), corpus.tasks[row] if corpus.tasks else ""
        if target is None:
            text, target = unmark(text)
        target = target or find_target(text, forms)
        texts.append(text)
        targets.append(target)
        tasks.append(named or task_of.get(text[slice(*target)].lower() if target else "", ""))
    return replace(corpus, texts=texts, targets=targets, tasks=None if "" in model.tasks else tasks)


def _positions_by_task(model: ModelContents, corpus: Corpus, rows: Rows) -> dict[str, Rows]:
    if "" in model.tasks:
        return {"": np.arange(len(rows))}
    return {task: positions for task, positions in corpus.by_task(rows).items() if task in model.tasks}


def requests_for(
    model: ModelContents, cache: FeatureCache, corpus: Corpus, rows: Rows, progress: Progress
) -> list[Request]:
    """What a model that asks a server needs to score these rows."""
    tasks = ((model.tasks[name], rows[at]) for name, at in _positions_by_task(model, corpus, rows).items())
    return [
        request
        for task, own in tasks
        for request in requests_of(task.parameters, task.preprocessor.transform(cache, own, progress))
    ]


def score_rows(
    model: ModelContents, cache: FeatureCache, corpus: Corpus, rows: Rows, progress: Progress
) -> Predictions:
    """Score rows of a corpus whose features are in `cache`."""
    by_task = _positions_by_task(model, corpus, rows)
    if model.learner.asks_server:
        require_replies(requests_for(model, cache, corpus, rows, progress), progress)
    scores: ClassTable
    if "" in model.tasks:
        scores = np.full((len(rows), len(model.classes)), -np.inf)
    else:
        most = max((len(model.tasks[name].classes) for name in by_task), default=1)
        scores = SenseTable.empty(len(rows), most, len(model.classes))
    predicted = np.full(len(rows), NO_CLASS, dtype=np.int32)

    def score(name: str, progress: Progress) -> None:
        task, members = model.tasks[name], by_task[name]
        ids = model.ids_of(task)
        sentences = sentences_of(corpus, rows[members])
        for some in batches(len(members), sentences, _BATCH):
            batch, share = (
                members[some],
                progress.part(some.start / len(members), some.stop / len(members)),
            )
            share.update("Scoring")
            X = task.inputs(cache, rows[batch], share)
            own, chosen = model.scheme.judge(
                task.parameters, Inputs(X, None if sentences is None else sentences[some], share)
            )
            if model.learner.asks_server:
                chosen = np.where(own.any(axis=1), chosen, NO_CLASS)
            predicted[batch] = np.where(chosen == NO_CLASS, NO_CLASS, ids[chosen])
            if isinstance(scores, SenseTable):
                scores.put(batch, ids, own)
            else:
                scores[batch[:, None], ids] = own

    map_words(score, list(by_task), len(rows), progress, "Scoring word")
    voted = model.scheme.vote(predicted, corpus, rows)
    marks = model.scheme.marks(stored(scores)[0], next(iter(model.tasks.values())).parameters, model.classes)
    return Predictions(model, corpus, cache, rows, by_task, scores, voted, predicted, marks=marks)
