"""The recipe that learns from a codebook."""

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.templates.embedding import Embedding, Pretrained, TargetEmbedding
from workbench.engine.learners.codebook.learner import CodebookLearner
from workbench.engine.model.recipe import Recipe


def with_meaning(recipe: Recipe, corpus: Corpus) -> Recipe:
    """With the pretrained vectors. A sense's gloss is compared with both the target and its whole text."""
    wanted: list[Pretrained] = [TargetEmbedding()] if corpus.has_senses else []
    if not corpus.has_senses or recipe.learner.reads_codebook:
        wanted.append(Embedding())
    return recipe.with_templates([*wanted, *recipe.templates])


def without_meaning(recipe: Recipe) -> Recipe:
    return recipe.with_templates(each for each in recipe.templates if not isinstance(each, Pretrained))


def with_codebook_learner(recipe: Recipe, corpus: Corpus) -> Recipe:
    """It uses the pretrained vectors only if the recipe did, since they may need a download."""
    changed = recipe.with_learner(CodebookLearner.name)
    return changed if without_meaning(recipe) == recipe else with_meaning(changed, corpus)
