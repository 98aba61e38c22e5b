"""The scores of a run's target words, one by one and by part of speech."""

import re

import numpy as np

from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.runs.run import Run

# By the letter that ends a target word's name, as in "bank.n" or "serve-v".
_PARTS = {"n": "nouns", "v": "verbs", "a": "adjectives", "j": "adjectives", "s": "adjectives", "r": "adverbs"}


def by_word(run: Run) -> dict[str, Evaluation]:
    if run.measured is None or not run.corpus.tasks:
        return {}
    return run.measured.by_task()


def _part_of_speech(word: str) -> str:
    found = re.search(r"[.\-_#]([a-z])$|[.\-_](noun|verb|adj|adv)$", word.lower())
    return _PARTS.get(found[1] or found[2].replace("adv", "r")[0], "") if found else ""


def by_part_of_speech(run: Run) -> dict[str, Evaluation]:
    """Pooled over documents, so that a word counts by its uses."""
    scored, tasks = run.measured, run.corpus.tasks
    if scored is None or not tasks:
        return {}
    of_word = {word: _part_of_speech(word) for word in run.corpus.task_names}
    parts = np.array([of_word[tasks[row]] for row in scored.rows.tolist()])
    return {name: part for name in dict.fromkeys(_PARTS.values()) if (part := scored.subset(parts == name))}
