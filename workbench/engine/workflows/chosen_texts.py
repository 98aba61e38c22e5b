"""Adding some texts of a batch to the project's corpus, to be reviewed or to start a new class."""

from workbench.engine.applying.returning import with_texts_to_review
from workbench.engine.base.arrays import Rows
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.seal import Seal
from workbench.engine.corpus.splitting.splits import Split
from workbench.engine.model.predictions import Predictions
from workbench.engine.model.recipe import Recipe


def with_chosen_texts(
    corpus: Corpus, recipe: Recipe, seal: Seal, results: Predictions, rows: Rows, progress: Progress
) -> tuple[Corpus, Split]:
    """The corpus with these rows of `results` added, and its split."""
    # The pool is drawn first, since texts that were chosen must never become random checks.
    seal.reserve_pool(corpus, progress)
    extended = with_texts_to_review(corpus, results, rows, progress)
    return extended, seal.draw(extended, recipe.protocol, recipe.seed, progress)
