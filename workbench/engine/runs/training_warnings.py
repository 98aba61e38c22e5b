"""Warnings about what a model could not learn, and about bans that did nothing."""

import numpy as np

from workbench.engine.base.arrays import Rows
from workbench.engine.base.phrases import counted, quoted
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.model.model import Model
from workbench.engine.model.recipe import Recipe
from workbench.engine.reading import limits


def class_warnings(corpus: Corpus, pairs: list[tuple[Rows, Rows]], recipe: Recipe) -> list[str]:
    """Name the classes that are too rare to be learnt or scored. One that a codebook teaches never is."""
    if len(corpus.classes) > limits.CLASSES:
        return _unseen_senses(corpus, pairs)
    taught = corpus.codebook.names if recipe.learner.reads_codebook or recipe.learner.asks_server else ()
    unseen = {
        class_id
        for train, held in pairs
        for class_id in np.flatnonzero((corpus.counts_in(held) > 0) & (corpus.counts_in(train) == 0)).tolist()
        if corpus.classes[class_id] not in taught
    }
    # A class that only a test part has is named once, as unseen.
    learnt = {
        corpus.classes[class_id]
        for train, _ in pairs
        for class_id in np.flatnonzero(corpus.counts_in(train)).tolist()
    }
    learnt -= {*taught}
    lone = [name for name, count in corpus.class_counts.items() if count == 1 and name in learnt]
    warnings = (
        [
            f"There is only one example of {quoted(lone, most=8)}. Add more examples, or merge or drop the "
            "class."
        ]
        if lone
        else []
    )
    if unseen:
        where = "the training set" if len(pairs) == 1 else "one training set of the cross-validation"
        names = quoted((corpus.classes[class_id] for class_id in sorted(unseen)), most=8)
        verb, them = ("is", "it") if len(unseen) == 1 else ("are", "them")
        warnings.append(f"{names} {verb} missing from {where}, so the model cannot predict {them} there.")
    return warnings


def _unseen_senses(corpus: Corpus, pairs: list[tuple[Rows, Rows]]) -> list[str]:
    """Rare senses are the rule in an all-words corpus, so they are counted and not named."""
    count = sum(int((corpus.counts_in(train)[corpus.y[held]] == 0).sum()) for train, held in pairs)
    cause = f"The training set has no example of the sense of {counted(count, 'held-out document')}"
    return [f"{cause}, so the model cannot predict that sense."] if count else []


def idle_ban_warnings(model: Model) -> list[str]:
    spaces = [task.preprocessor for task in model.tasks.values()]
    spaces = [each for each in spaces if each.size] or spaces
    idle = [ban for ban in spaces[0].idle_bans if all(ban in space.idle_bans for space in spaces)]
    if not idle:
        return []
    exact = (
        ""
        if spaces[0].settings.options.ban_words
        else " In this recipe, give a feature's full name, such as word:free."
    )
    return [
        f"Leaving out {quoted(idle)} changes nothing, because no feature of the training documents matches "
        f"it.{exact}"
    ]
