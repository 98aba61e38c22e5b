"""Making a class of a batch's new topic."""

from dataclasses import replace

from workbench.engine.applying.returning import rows_in
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.labels.codebook import Definition
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.labelling.themes import Theme, as_definition
from workbench.engine.runs.batch import FileBatch, NewTopic
from workbench.engine.runs.project import Project
from workbench.engine.workflows.batches import Applied
from workbench.engine.workflows.chosen_texts import with_chosen_texts


def topic_definition(batch: FileBatch, topic: NewTopic, corpus: Corpus) -> Definition:
    """Named by its key words, and by no name that the corpus has."""
    texts = replace(batch.corpus, labels=[()] * len(batch.corpus), codebook=corpus.full_codebook)
    return as_definition(Theme(topic.rows, topic.words, topic.typical, topic.typical), texts)


def with_topic_class(
    project: Project, applied: Applied, topic: NewTopic, definition: Definition, progress: Progress
) -> Corpus:
    """The project's corpus with the class, and with the topic's texts as that class's first labels.

    A text that a person has put in another class stays there.
    """
    corpus, recipe, own = project.corpus, project.recipe, applied.record
    theirs = [row for row in own.labelled_by(*origins.BY_PEOPLE).tolist() if own.labels[row] != (NONE,)]
    rows = difference(topic.rows, theirs)
    extended, split = with_chosen_texts(corpus, recipe, project.seal, applied.results, rows, progress)
    row_of = rows_in(extended, split.visible(len(extended)), applied.results, progress)
    joined = sorted({row_of[row] for row in rows.tolist() if row in row_of})
    free = [row for row in joined if extended.accepts(row, origins.RULE)]
    change = Relabelling.of(free, [definition.name] * len(free), origins.IN_BULK)
    return replace(change, codebook=corpus.codebook.with_definitions([definition])).applied(extended)
