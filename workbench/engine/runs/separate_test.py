"""Scoring on a test corpus that the user gives apart from the training corpus."""

from dataclasses import replace

from workbench.engine.base.arrays import Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.combine import concatenate
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.origins import BY_PEOPLE, CHOSEN, IN_POOL
from workbench.engine.corpus.splitting.splits import NO_ROWS, Split, overlap_warnings
from workbench.engine.corpus.splitting.units import exact_units
from workbench.engine.runs.experiment import Experiment, check_classes


def scorable_rows(test: Corpus) -> Rows:
    """The rows of a test corpus that people labelled, or a refusal if there are none."""
    if len(test.labelled) and not len(test.labelled_by(*BY_PEOPLE)):
        raise WorkbenchError(
            f"Every label in {test.name} came from a model or a rule, so these labels cannot be used for a "
            "score.",
            "Give texts that people labelled, or name their column with {label_column}.",
        )
    if not len(test.labelled):
        raise WorkbenchError(
            f"{test.name} has no labels to score against.", "If they are in a key file, {give key}."
        )
    return test.labelled_by(*BY_PEOPLE)


def against_test(
    corpus: Corpus, test: Corpus, progress: Progress, *, one_recipe: bool = True
) -> tuple[Experiment, Split]:
    """Both corpora as one experiment, split so as to learn from all of the first and score the second."""
    train, scored = corpus.learnable, scorable_rows(test) + len(corpus)
    check_classes(corpus)
    joined = replace(concatenate([corpus, test], ["train", "test"]), name=corpus.name)
    chosen = len(test.labelled_by(*CHOSEN, IN_POOL)) > 0
    warnings = overlap_warnings(joined, exact_units(joined, "", progress).first, train, scored)
    return Experiment(joined, one_recipe=one_recipe), Split(
        train,
        scored,
        NO_ROWS,
        scores_test=True,
        warnings=warnings,
        chosen=chosen,
    )
