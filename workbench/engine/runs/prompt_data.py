"""What a prompt may show of a corpus."""

from dataclasses import replace

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.codebook import Codebook
from workbench.engine.corpus.labels.origins import BY_PEOPLE
from workbench.engine.corpus.splitting.fingerprints import fingerprints
from workbench.engine.corpus.splitting.sampler import uniform
from workbench.engine.learners.dataset import Dataset
from workbench.engine.learners.prompting import PromptDataset
from workbench.engine.runs.codebook_data import classes_of, safe_examples


def shown_codebook(corpus: Corpus, task: str, classes: tuple[str, ...], barred: Array) -> Codebook:
    """These classes, without the examples that are copies of a text in the mask `barred`."""
    codebook = corpus.full_codebook.of_classes(classes)
    safe = safe_examples(corpus, task, codebook, barred)
    return Codebook(
        tuple(
            replace(each, examples=tuple(text for text, name in safe if name == each.name))
            for each in codebook
        )
    )


def prompt_dataset(corpus: Corpus, rows: Rows, dataset: Dataset, progress: Progress) -> PromptDataset:
    """For the training rows of one task. Only a text that a person labelled may become an example."""
    task, barred = corpus.tasks[rows[0]] if corpus.tasks else "", np.ones(len(corpus), bool)
    barred[rows] = False
    classes = classes_of(corpus, task, rows)
    order = np.argsort(uniform(fingerprints(corpus, progress)[rows], dataset.seed), kind="stable")
    return PromptDataset(
        dataset.X,
        corpus.encoded(rows, classes),
        classes,
        dataset.seed,
        codebook=shown_codebook(corpus, task, classes, barred),
        candidates=order[np.isin(rows[order], corpus.labelled_by(*BY_PEOPLE))],
        senses=corpus.has_senses,
    )
