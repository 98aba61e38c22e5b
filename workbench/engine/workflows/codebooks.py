"""A corpus and a recipe that start from a codebook, as the command line and Python ask for them."""

from dataclasses import replace

from workbench.engine.base.phrases import quoted
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import with_codebook
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.labels.codebook import Codebook
from workbench.engine.model.codebook_recipe import with_codebook_learner, with_meaning
from workbench.engine.model.recipe import Recipe
from workbench.engine.reading.read import without_lack
from workbench.engine.runs.codebook_data import is_sense_of


def described(corpus: Corpus, codebook: Codebook) -> Corpus:
    """The corpus with the codebook, and with a warning wherever the two do not match."""
    joined, notes = without_lack(with_codebook(corpus, codebook)), []
    if strange := [name for name in corpus.classes if name not in joined.codebook and name != NONE]:
        notes.append(
            f"The codebook does not name the label {quoted(strange)}, so it is treated as an extra class. "
            "If it is meant to be a class of the codebook, spell the two names the same way."
        )
    lost = [
        each.name
        for each in joined.codebook
        if not joined.class_counts[each.name]
        and not any(is_sense_of(each, task) for task in joined.task_names)
    ]
    if lost:
        notes.append(f'No target word is known for the sense {quoted(lost)}. Name it in a column "word".')
    return replace(joined, warnings=(*joined.warnings, *notes))


def codebook_recipe(start: Recipe, corpus: Corpus) -> Recipe:
    """With the codebook's learner and the default encoder, which is downloaded if need be."""
    return with_meaning(with_codebook_learner(start, corpus), corpus)


def unread_codebook(recipe: Recipe) -> list[str]:
    """A warning if a codebook was given together with a learner that has no use for it."""
    if recipe.learner.reads_codebook:
        return []
    return [
        f"{recipe.learner.title} learns from the labels alone. The codebook is only saved with it. To learn "
        "from the codebook, leave the learner at its default."
    ]
