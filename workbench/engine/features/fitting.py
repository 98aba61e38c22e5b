"""Choosing and scaling features, from the training rows alone."""

from dataclasses import replace

import numpy as np

from workbench.engine.base.arrays import Array, Rows, scipy_sparse
from workbench.engine.base.chunks import running_total, slices_of
from workbench.engine.base.errors import NoFeatures
from workbench.engine.base.progress import Progress
from workbench.engine.features.bans import Bans
from workbench.engine.features.blocks import Block
from workbench.engine.features.parts import ENTRIES_AT_ONCE, Part, tally
from workbench.engine.features.settings import FeatureSettings
from workbench.engine.features.templates.base import Template
from workbench.engine.features.weighting import WEIGHTINGS

# The length of a row's numbers beside its text, whose length is 1 under tfidf.
_NUMBERS_BESIDE_TEXT = 0.3


def fit_parts(
    blocks: list[tuple[Template, Block]],
    settings: FeatureSettings,
    bans: Bans,
    rows: Rows,
    y: Array,
    progress: Progress,
) -> list[tuple[Part, Block]]:
    """A part for each block that has features left."""
    options, weighting = settings.options, WEIGHTINGS[settings.weighting]
    parts = [_candidates(template, block, bans, rows, progress) for template, block in blocks]
    if options.select:
        parts = _best(parts, [block for _, block in blocks], options.select, rows, y, progress)
    if not any(part.size for part in parts):
        raise NoFeatures(_nothing_left(settings))
    has_text = any(p.size and p.nature != "numbers" and p.template != "metadata" for p in parts)
    # Embeddings say much the same as each other, so they share one length.
    vectors = sum(part.nature == "vector" for part in parts)
    fitted = []
    for part, (template, block) in zip(parts, blocks, strict=True):
        if not part.size:
            continue
        if part.nature == "counts":
            part = replace(
                part, scale=weighting.rarity(part.document_frequency, len(rows)).astype(np.float32)
            )
            part = replace(part, emphasis=template.counts_emphasis(part.document_frequency / len(rows)))
        else:
            unit = settings.unit_vectors and part.nature == "vector"
            part = part.as_unit_vectors() if unit else part.standardised_on(block, rows, progress)
            if has_text:
                length = _NUMBERS_BESIDE_TEXT
                if part.nature == "vector":
                    length = template.vector_length(len(rows) / len(np.unique(y))) / vectors**0.5
                part = replace(part, emphasis=length / max(len(part.centre), 1) ** 0.5)
        fitted.append((part, block))
    return fitted


def _candidates(template: Template, block: Block, bans: Bans, rows: Rows, progress: Progress) -> Part:
    part = Part(template.name, block.kind, block.nature, block.vocabulary, *tally(block, rows, progress))
    if bans.options.banned and block.nature != "vector":
        part = part.only(bans.allows(template, block.kind, block.vocabulary, part.kept))
    if block.nature == "counts" and bans.options.min_count > 1:
        part = part.only(part.document_frequency >= bans.options.min_count)
    return part


def _best(
    parts: list[Part], blocks: list[Block], count: int, rows: Rows, y: Array, progress: Progress
) -> list[Part]:
    """Keep the `count` best features. An embedding stays whole."""
    competing = [index for index, part in enumerate(parts) if part.size and part.nature != "vector"]
    bounds = running_total([parts[index].size for index in competing])
    if bounds[-1] <= count:
        return parts
    scores = np.concatenate(
        [chi_square(parts[index], blocks[index], rows, y, progress) for index in competing]
    )
    chosen = np.zeros(len(scores), dtype=bool)
    chosen[np.argsort(-scores, kind="stable")[:count]] = True
    masks = dict(zip(competing, np.split(chosen, bounds[1:-1]), strict=True))
    return [part.only(masks[index]) if index in masks else part for index, part in enumerate(parts)]


def chi_square(part: Part, block: Block, rows: Rows, y: Array, progress: Progress) -> Array:
    """N times the share of each feature's variance that lies between the classes.

    For a counted feature, taken as present or absent, this is Pearson's statistic for its table by class.
    """
    if part.nature == "numbers":
        part = part.standardised_on(block, rows, progress)
    columns, class_sizes = part.own_columns(), np.bincount(y)
    sums, squares = scipy_sparse().csr_matrix((len(class_sizes), part.size)), np.zeros(part.size)
    for some in slices_of(np.maximum(block.sizes(rows), len(part.centre)) + 1, ENTRIES_AT_ONCE):
        progress.update("Selecting features", some.start / len(rows))
        if part.nature == "numbers":
            table = part.standardised(block, columns, rows[some])
        else:
            table = part.raw(block, columns, rows[some])
            table.data[:] = 1
        count = table.shape[0]
        members = scipy_sparse().csr_matrix(
            (np.ones(count), (y[some], np.arange(count))), (len(class_sizes), count)
        )
        sums += members @ table
        squares += np.bincount(table.indices, table.data**2, part.size)
    if_alike = (sums.T @ np.ones(len(class_sizes))) ** 2 / len(rows)
    sums.data **= 2
    between, total = sums.T @ (1 / np.maximum(class_sizes, 1)) - if_alike, squares - if_alike
    return len(rows) * np.divide(between, total, np.zeros(part.size), where=total > 1e-9 * squares)


def _nothing_left(settings: FeatureSettings) -> str:
    options = settings.options
    cures = [
        cure
        for cure, applies in (
            (f"lower min-count from {options.min_count}", options.min_count > 1),
            ("keep stop words", options.stop_words),
            ("switch off some cleaning", options.cleaning),
            ("leave out fewer features", options.banned),
            ("switch on another template", True),
        )
        if applies
    ]
    names = ", ".join(template.name for template in settings.templates)
    return f"No features are left in the training documents with {names}. To get some, {', or '.join(cures)}."
