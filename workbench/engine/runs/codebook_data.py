"""What the codebook's learner is given: the codebook as texts, and the unlabelled texts that it may read."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.arrays import Array, Rows, unit_rows
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference
from workbench.engine.corpus.combine import concatenate
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.codebook import Codebook, Definition
from workbench.engine.corpus.labels.numbering import strata_of
from workbench.engine.corpus.labels.origins import MODEL
from workbench.engine.corpus.marks import Span, unmark
from workbench.engine.corpus.splitting.fingerprints import among, distinct, fingerprints
from workbench.engine.corpus.splitting.near_copies import near_copies
from workbench.engine.corpus.splitting.sampler import uniform
from workbench.engine.corpus.splitting.seal import Seal
from workbench.engine.corpus.splitting.splits import NO_ROWS, units
from workbench.engine.corpus.targets import find_target, inflections, lemma_of
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.parts import Part
from workbench.engine.features.space import FeatureSpace
from workbench.engine.features.templates.base import Template
from workbench.engine.features.templates.embedding import Embedding, Pretrained
from workbench.engine.learners.codebook.learner import CodebookDataset
from workbench.engine.learners.codebook.neighbours import NEIGHBOURS, NeighbourGraph
from workbench.engine.model.recipe import Recipe

# How many texts go into the graph. More than that many classes get the larger number.
_MOST_TEXTS, _MANY_CLASSES, _MOST_FOR_MANY = 4000, 30, 10_000


@dataclass(frozen=True, eq=False)
class Unlabelled:
    """The texts that a model may read beside its labelled ones."""

    # In a fixed random order, with no two that are near copies. The training rows are among them.
    rows: Rows
    # A mask of the corpus: the texts that may come to score the model, with their copies.
    barred: Array
    task: str = ""

    def of_task(self, corpus: Corpus, task: str) -> "Unlabelled":
        return Unlabelled(self.rows[corpus.in_task(task, self.rows)], self.barred, task)

    @classmethod
    def beside(
        cls,
        corpus: Corpus,
        recipe: Recipe,
        train: Rows,
        seal: Seal | None,
        ready: Rows | None,
        progress: Progress,
    ) -> "Unlabelled":
        """Never a sealed text, one of the random pool, or one whose label is held out."""
        texts, barred = fingerprints(corpus, progress), corpus.y >= 0
        barred[corpus.labelled_by(MODEL)] = False
        if seal:
            barred |= seal.in_pool(texts) | among(texts, seal.sealed)
        parts = np.array(corpus.own_split or ["train"] * len(corpus))
        barred |= parts != "train"
        barred[train] = False
        copies = near_copies(corpus, progress, np.flatnonzero(parts == "test")).groups
        barred = np.isin(copies, copies[barred])
        if len(held := difference(corpus.learnable, train)):
            unit = units(corpus, recipe.protocol, progress)
            barred |= np.isin(unit, unit[held])
        rows = reading_order(corpus, np.flatnonzero(~barred), progress)
        # Copies are each other's nearest neighbours, which would make any classes look like clusters.
        rows = rows[np.sort(np.unique(copies[rows], return_index=True)[1])]
        return cls(rows if ready is None else rows[np.isin(rows, ready)], barred)


def reading_order(corpus: Corpus, rows: Rows, progress: Progress) -> Rows:
    """A random order that follows the texts' content, so that labelling some never changes it."""
    return rows[np.argsort(uniform(fingerprints(corpus, progress)[rows], 7), kind="stable")]


def vector_templates(recipe: Recipe) -> list[Template]:
    """In the order of their columns."""
    found = (each for each in recipe.features.templates if isinstance(each, Pretrained))
    return sorted(found, key=lambda each: each.name)


def unit_vectors(cache: FeatureCache, recipe: Recipe, rows: Rows, progress: Progress) -> Array:
    """The rows' pretrained vectors side by side, with a length of 1 in all. An empty text has zeros."""
    found = cache.blocks_of(vector_templates(recipe), recipe.options.wording, progress, rows)
    tables = (block.values.reshape(len(cache.corpus), -1)[rows] for _, block in found)
    return unit_rows(np.hstack([unit_rows(np.nan_to_num(each)) for each in tables]))


def is_sense_of(definition: Definition, task: str) -> bool:
    """By the codebook's column of words, or else by a name such as "bank%1" or "bank (river)"."""
    if not task or definition.word:
        return not task or definition.word.lower() in (task.lower(), lemma_of(task))
    name = definition.name.lower()
    if marked := re.match(r"\w+[.-][a-z]\b", name):
        return marked[0] == task.lower() or (task == lemma_of(task) == lemma_of(marked[0]))
    return re.split(r"[\W_\d]", name)[0] == lemma_of(task)


def classes_of(corpus: Corpus, task: str, rows: Rows) -> tuple[str, ...]:
    """Those of the codebook and of the training rows. A class that only held-out rows have stays unknown."""
    described = (each.name for each in corpus.codebook if is_sense_of(each, task))
    return tuple(sorted({*described, *corpus.classes_among(rows)[0]}))


def as_documents(corpus: Corpus, task: str, phrases: Sequence[str]) -> Corpus:
    """A codebook's phrases in the form of a corpus's texts. A gloss goes after its word: "bank: a shore"."""
    ids = [f"codebook {at}" for at in range(len(phrases))]
    if not corpus.has_senses:
        return Corpus(list(phrases), [()] * len(phrases), ids)
    words, counts = np.unique(corpus.target_words[:1000], return_counts=True)
    word = lemma_of(task) or str(words[np.argmax(counts * (words != ""))])

    def marked(phrase: str) -> tuple[str, Span]:
        text, target = unmark(phrase)
        return (text, target) if target else (f"{word} : {text}", (0, len(word)))

    texts, targets = zip(*map(marked, phrases), strict=True) if phrases else ((), ())
    return Corpus(list(texts), [()] * len(phrases), ids, list(targets))


def safe_examples(corpus: Corpus, task: str, codebook: Codebook, barred: Array) -> list[tuple[str, str]]:
    """Each with its class. A copy of a text that scores the model is left out: it would raise the score."""
    given = [(text, each.name) for each in codebook for text in each.examples]
    plain = Corpus([unmark(text)[0] for text, _ in given], [()] * len(given), [""] * len(given))
    leaks = among(fingerprints(plain, Progress()), distinct(fingerprints(corpus, Progress())[barred]))
    kept = [pair for pair, leak in zip(given, leaks, strict=True) if not leak]
    if not corpus.has_senses:
        return kept
    forms = {*inflections(lemma_of(task)), *corpus.target_words[corpus.in_task(task, np.arange(len(corpus)))]}
    return [(_with_target(text, forms), name) for text, name in kept]


def _with_target(text: str, forms: set[str]) -> str:
    if unmark(text)[1] or not (found := find_target(text, forms)):
        return text
    return f"{text[: found[0]]}[[{text[slice(*found)]}]]{text[found[1] :]}"


def codebook_dataset(
    cache: FeatureCache, corpus: Corpus, recipe: Recipe, rows: Rows, others: Unlabelled, progress: Progress
) -> tuple[FeatureSpace, CodebookDataset]:
    """The features are fitted on the labelled rows and the codebook's own texts."""
    task, classes = others.task, classes_of(corpus, others.task, rows)
    definitions = [corpus.codebook[name] for name in classes]
    examples = safe_examples(corpus, task, corpus.codebook.of_classes(classes), others.barred)
    phrases = [
        *(each.name_in_words for each in definitions),
        *(each.description or each.name_in_words for each in definitions),
        *(text for text, _ in examples),
    ]
    taught = concatenate([replace(corpus, columns={}).take(rows), as_documents(corpus, task, phrases)])
    y, own = corpus.encoded(rows, classes), np.arange(len(classes))
    example_y = np.array([classes.index(name) for _, name in examples], np.intp)
    strata = np.concatenate([strata_of(y), own, own, example_y])
    space, X = FeatureSpace.fit(
        FeatureCache(taught), recipe.features, np.arange(len(taught)), strata, progress.part(0, 0.3)
    )
    vectors = [(part, start) for part, start in space.parts if part.nature == "vector"]
    texts = others.rows[: _MOST_FOR_MANY if len(classes) > _MANY_CLASSES else _MOST_TEXTS]
    unlabelled = int((~np.isin(texts, rows)).sum())
    wanted = vectors and recipe.learner.values()["unlabelled"] and unlabelled > 2 * NEIGHBOURS
    ends = len(rows) + len(classes) * np.arange(3)
    return space, CodebookDataset(
        X[: ends[0]],
        y,
        classes,
        recipe.seed,
        groups=lambda: units(corpus, recipe.protocol, progress.quiet())[rows],
        feature_names=space.names,
        columns=space.ranges,
        names=X[ends[0] : ends[1]],
        descriptions=X[ends[1] : ends[2]],
        examples=X[ends[2] :],
        example_marks=example_y[:, None] == own,
        vector_columns=np.concatenate([NO_ROWS, *(start + np.arange(part.size) for part, start in vectors)]),
        stretch=np.concatenate(
            [[], *(part.scale * part.emphasis * len(vectors) ** 0.5 for part, _ in vectors)], dtype=np.float32
        ),
        glosses=_glosses(recipe, definitions, [part for part, _ in vectors], progress.quiet())
        if corpus.has_senses
        else None,
        graph=_graph(cache, recipe, texts, progress.part(0.3, 1)) if wanted else None,
        unlabelled=unlabelled,
    )


def _glosses(
    recipe: Recipe, definitions: Sequence[Definition], parts: Sequence[Part], progress: Progress
) -> Array | None:
    """Senses by vector columns. A text's vectors times these give the plain cosine of text and gloss.

    A gloss holds no real use of its word, so its target vector would favour some senses whatever the text.
    """
    if (whole := recipe.template(Embedding.name)) is None:
        return None
    bare = Corpus.from_texts([unmark(each.description or each.name_in_words)[0] for each in definitions])
    own = unit_vectors(FeatureCache(bare), recipe.with_templates([whole]), np.arange(len(bare)), progress)
    tables = [own if part.template == whole.name else np.zeros((len(own), part.size)) for part in parts]
    return np.hstack(tables) * len(parts) ** 0.5


def _graph(cache: FeatureCache, recipe: Recipe, rows: Rows, progress: Progress) -> NeighbourGraph | None:
    encoders = tuple((each, each.stamp()) for each in vector_templates(recipe))
    key = ("neighbours", encoders, hashlib.blake2b(rows.tobytes()).digest())
    filled = rows[np.array([bool(cache.corpus.texts[row].strip()) for row in rows.tolist()])]

    def build() -> NeighbourGraph:
        return NeighbourGraph.of(
            unit_vectors(cache, recipe, filled, progress.part(0, 0.9)), progress.part(0.9, 1)
        )

    if len(filled) <= NEIGHBOURS:
        return None
    return cache.source(recipe.options.wording, progress).shared(key, build)
