"""The mapping from documents to a sparse matrix, fitted on training documents alone."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np

from workbench.engine.base.arrays import Array, CsrArrays, Matrix, Rows, Saved
from workbench.engine.base.chunks import running_total
from workbench.engine.base.errors import NoFeatures, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.marks import Span
from workbench.engine.features.assembly import assemble
from workbench.engine.features.bans import Bans
from workbench.engine.features.blocks import Block
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.fitting import fit_parts
from workbench.engine.features.memory import check_blocks_fit
from workbench.engine.features.parts import Part
from workbench.engine.features.preprocessor import Preprocessor
from workbench.engine.features.saving import checked_array, load_part, save_part
from workbench.engine.features.settings import FeatureSettings
from workbench.engine.features.templates.base import Template
from workbench.engine.features.text.source import Source
from workbench.engine.features.text.strings import Strings
from workbench.engine.features.weighting import WEIGHTINGS

NO_TEMPLATE = "No template is switched on. Switch on at least one, such as words."
_NAMES_AT_ONCE = 50_000
# The kinds of feature that say whether a word was seen in training, from the widest to the narrowest.
_WORD_KINDS = ("word", "context")


def extract(
    cache: FeatureCache, settings: FeatureSettings, progress: Progress, rows: Rows | None = None
) -> list[tuple[Template, Block]]:
    """The features of these rows, or of every document, which the cache then holds."""
    if not settings.templates:
        raise WorkbenchError(NO_TEMPLATE)
    templates = sorted({each.name: each for each in settings.templates}.values(), key=lambda each: each.name)
    for template in templates:
        template.refuse(template.unavailable(cache.corpus))
    check_blocks_fit(cache, settings, progress)
    return cache.blocks_of(templates, settings.options.wording, progress, rows)


def _counted_features(blocks: Sequence[Block], rows: Rows) -> Array:
    sizes = (block.sizes(rows) for block in blocks if block.nature == "counts")
    return sum(sizes, np.zeros(len(rows))).astype(np.int32)


class FeatureSpace(Preprocessor):
    """Named columns. A row of the matrix holds each column at most once, but not in sorted order."""

    def __init__(
        self, settings: FeatureSettings, parts: list[Part], mean_magnitude: Array, needs: dict[str, list[str]]
    ) -> None:
        super().__init__(settings)
        # By column, the mean absolute value over all the training rows.
        self.mean_magnitude = mean_magnitude
        self._parts = parts
        # How many counted features each training row had, kept or not. This is not saved.
        self.training_sizes: Array = np.zeros(0, dtype=np.int32)
        self.needs = needs
        self._bounds = running_total([part.size for part in parts])
        self.size = int(self._bounds[-1])
        self._templates = {template.name: template for template in settings.templates}
        # The columns of each template, and of each set of columns that is shown as one.
        self.ranges = dict.fromkeys(self._templates, range(0))
        self.groups: dict[str, range] = {}
        for part, start in self._placed():
            earlier = self.ranges[part.template]
            self.ranges[part.template] = range(earlier.start if earlier else start, start + part.size)
            if part.nature == "vector":
                self.groups[part.template] = range(start, start + part.size)

    @classmethod
    def fit(
        cls, cache: FeatureCache, settings: FeatureSettings, rows: Rows, y: Array, progress: Progress
    ) -> tuple[Self, Matrix]:
        weighting, rows = WEIGHTINGS[settings.weighting], np.array(rows, dtype=np.int64)
        blocks = extract(cache, settings, progress.part(0, 0.8), rows)
        bans = Bans(settings.options)
        fitted = fit_parts(blocks, settings, bans, rows, np.asarray(y), progress.part(0.8, 0.85))
        totals = np.zeros(sum(part.size for part, _ in fitted))
        needs = {each.name: each.needs(cache.corpus) for each in settings.templates}
        space = cls(settings, [part for part, _ in fitted], totals, needs)
        space.idle_bans = bans.idle
        space.training_sizes = _counted_features([block for _, block in blocks], rows)
        feeds = [(part, block, part.own_columns()) for part, block in fitted]
        matrix = assemble(feeds, rows, weighting, progress.part(0.85, 1), totals).matrix()
        space.mean_magnitude = (totals / len(rows)).astype(np.float32)
        return space, matrix

    @classmethod
    def without_features(cls, settings: FeatureSettings, corpus: Corpus) -> Self:
        """For a classifier that gives every document the same answer."""
        needs = {each.name: each.needs(corpus) for each in settings.templates}
        return cls(settings, [], np.zeros(0, np.float32), needs)

    def _source(self, cache: FeatureCache, progress: Progress) -> Source:
        return cache.source(self.settings.options.wording, progress)

    def _placed(self) -> Iterator[tuple[Part, int]]:
        return zip(self._parts, self._bounds.tolist(), strict=False)

    @cached_property
    def document_frequency(self) -> Array:
        """By column, the training rows that hold the feature."""
        return np.concatenate([np.zeros(0, np.int32), *(part.document_frequency for part in self._parts)])

    @property
    def parts(self) -> list[tuple[Part, int]]:
        """Each with its first column."""
        return list(self._placed())

    @cached_property
    def counted(self) -> Array:
        """By column, whether it is a count and not a number."""
        return np.repeat(
            np.array([part.nature == "counts" for part in self._parts], bool), np.diff(self._bounds)
        )

    def _in_use(self, corpus: Corpus) -> list[Template]:
        templates = [self._templates[name] for name, count in self.counts.items() if count]
        for template in templates:
            template.refuse(template.cannot_predict(corpus, self.needs[template.name]))
        return [template.as_trained(self.needs[template.name]) for template in templates]

    def sizes(self, cache: FeatureCache, rows: Rows, progress: Progress) -> Array:
        """How many counted features each document has, known or not."""
        found = cache.blocks_of(self._in_use(cache.corpus), self.settings.options.wording, progress, rows)
        return _counted_features([block for _, block in found], rows)

    def coverage(
        self, X: Matrix, rows: Rows, cache: FeatureCache | None, progress: Progress
    ) -> tuple[Array, Array]:
        sizes = self.training_sizes[rows] if cache is None else self.sizes(cache, rows, progress)
        known = np.diff(running_total(self.counted[X.indices] & (X.data != 0))[X.indptr])
        length = np.sqrt(np.asarray(X.multiply(X).sum(axis=1), dtype=np.float64).ravel())
        return length, known / np.maximum(sizes, 1)

    def as_new(self, X: Matrix, learnt: Matrix) -> Matrix:
        met = ~self.counted
        met[learnt.indices] = True
        fresh, row = X.copy(), np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
        fresh.data *= met[X.indices]
        if WEIGHTINGS[self.settings.weighting].unit_length:
            counted = self.counted[X.indices]
            length = np.sqrt(np.bincount(row, counted * fresh.data**2, X.shape[0]))
            fresh.data /= np.where(counted & (length[row] > 0), length[row], 1).astype(np.float32)
        fresh.eliminate_zeros()
        return fresh

    @cached_property
    def is_separable(self) -> bool:
        """Whether each template's columns were chosen and scaled without regard to the others."""
        return bool(self.counted.all()) and not self.settings.options.select

    def restricted(self, X: Matrix, templates: Collection[str]) -> Matrix:
        """The rows of a separable space, as they would be if only these templates were switched on."""
        spans = [span for name, span in self.ranges.items() if name in templates and span]
        if not spans:
            raise NoFeatures("These templates give no features.")
        part = X[:, np.concatenate([np.arange(span.start, span.stop) for span in spans])]
        if WEIGHTINGS[self.settings.weighting].unit_length:
            row = np.repeat(np.arange(part.shape[0]), np.diff(part.indptr))
            part.data /= np.sqrt(np.bincount(row, part.data**2))[row]
        return part

    def transform(self, cache: FeatureCache, rows: Rows, progress: Progress) -> Matrix:
        return self.arrays(cache, rows, progress).matrix()

    def arrays(self, cache: FeatureCache, rows: Rows, progress: Progress) -> CsrArrays:
        if not self._parts:
            starts = np.zeros(len(rows) + 1, np.int32)
            return CsrArrays(np.zeros(0, np.float32), starts[:0], starts, (len(rows), 0))
        rows = np.array(rows, dtype=np.int64)
        found = cache.blocks_of(
            self._in_use(cache.corpus), self.settings.options.wording, progress.part(0, 0.8), rows
        )
        blocks = {(template.name, block.kind, block.nature): block for template, block in found}
        feeds = []
        for part in self._parts:
            block = blocks.get((part.template, part.kind, part.nature))
            if block is None or (part.nature == "vector" and len(block.vocabulary) != part.size):
                raise WorkbenchError(
                    f"The template {part.template} has changed since this model was trained. Train the "
                    "model again."
                )
            if part.nature == "numbers" and self._templates[part.template].absent_is_missing:
                part = part.without_absent(block)
            feeds.append((part, block, part.columns_for(block, rows, progress)))
        return assemble(feeds, rows, WEIGHTINGS[self.settings.weighting], progress.part(0.8, 1))

    def warnings_for(self, corpus: Corpus) -> list[str]:
        lacking = (each.lacks(corpus, self.needs[name]) for name, each in self._templates.items())
        return list(dict.fromkeys(warning for warning in lacking if warning))

    def _owners(self, columns: Sequence[int] | Array) -> tuple[Array, Array]:
        indices = np.asarray(columns, dtype=np.int64)
        if len(indices) and not 0 <= indices.min() <= indices.max() < self.size:
            raise IndexError("no such column")
        return indices, self._bounds.searchsorted(indices, "right") - 1

    def names(self, columns: Sequence[int] | Array) -> list[str]:
        indices, owners = self._owners(columns)
        names = np.empty(len(indices), dtype=object)
        for owner in np.unique(owners).tolist():
            own = owners == owner
            names[own] = self._parts[owner].names(indices[own] - self._bounds[owner])
        return names.tolist()

    def templates_of(self, columns: Sequence[int] | Array) -> list[str]:
        return [self._parts[owner].template for owner in self._owners(columns)[1].tolist()]

    def readings(self, columns: Sequence[int] | Array) -> list[tuple[Template, str]]:
        """Each column's template, and what follows the colon in its name."""
        pairs = zip(self.templates_of(columns), self.names(columns), strict=True)
        return [(self._templates[template], name.partition(":")[2]) for template, name in pairs]

    def common_words(self, count: int) -> list[str]:
        """The words in most training documents first. Empty without a bag of words."""
        for part in self._parts:
            if part.kind in _WORD_KINDS:
                best = np.argsort(-part.document_frequency.astype(np.int64), kind="stable")[:count]
                return [name.partition(":")[2] for name in part.names(best)]
        return []

    def column(self, name: str) -> int | None:
        for part, start in self._placed():
            if name.startswith(f"{part.kind}:"):
                column = int(part.find(Strings.of([name[len(part.kind) + 1 :]]))[0])
                if column >= 0:
                    return start + column
        return None

    def search(self, text: str) -> Array:
        """The columns whose names contain some text, in any case."""
        found = [np.zeros(0, dtype=np.int64)]
        for part, start in self._placed():
            for first in range(0, part.size, _NAMES_AT_ONCE):
                names = part.vocabulary.strings[part.kept[first : first + _NAMES_AT_ONCE]]
                found.append(start + first + _containing(names, f"{part.kind}:".lower(), text.lower()))
        return np.concatenate(found)

    def spans(
        self, cache: FeatureCache, row: int, columns: Sequence[int] | Array, progress: Progress | None = None
    ) -> list[list[Span]]:
        """For each column, the stretches of a document's text that gave it. Empty if it has no place."""
        source = self._source(cache.of_one(row), progress or Progress())
        spans_of: dict[str, list[Span]] = {}
        for name in set(self.templates_of(columns)):
            for feature, span in self._templates[name].mentions(source):
                spans_of.setdefault(feature, []).append(span)
        return [spans_of.get(name, []) for name in self.names(columns)]

    def unknown_words(self, cache: FeatureCache, row: int) -> list[Span]:
        """The words of a document that have no column of their own. Empty without a bag of words."""
        source = self._source(cache.of_one(row), Progress())
        for kind in _WORD_KINDS:
            for part in self._parts:
                if part.kind == kind:
                    mentions = list(self._templates[part.template].mentions(source))
                    columns = part.find(Strings.of([name[len(kind) + 1 :] for name, _ in mentions]))
                    return [span for (_, span), column in zip(mentions, columns, strict=True) if column < 0]
        return []

    def to_saved(self) -> Saved:
        saved = [save_part(part) for part in self._parts]
        arrays = {f"{index}-{name}": own[name] for index, (_, own) in enumerate(saved) for name in own}
        facts = {"parts": [own for own, _ in saved], "needs": self.needs}
        return facts, {**arrays, "mean-magnitude": self.mean_magnitude}

    @classmethod
    def from_saved(cls, settings: FeatureSettings, saved: Saved) -> Self:
        facts, arrays = saved
        try:
            parts = []
            for index, own in enumerate(facts["parts"]):
                names = (name for name in arrays if name.startswith(f"{index}-"))
                parts.append(load_part(own, {name.partition("-")[2]: arrays[name] for name in names}))
            magnitudes = checked_array(arrays["mean-magnitude"], np.float32, sum(part.size for part in parts))
            needs = {each.name: list(map(str, facts["needs"][each.name])) for each in settings.templates}
            return cls(settings, parts, magnitudes, needs)
        except (KeyError, TypeError, OverflowError) as error:
            raise ValueError(f"the features are incomplete ({error})") from error


def _containing(names: Strings, prefix: str, wanted: str) -> Array:
    """The indices of the names that contain `wanted`, once lower-cased and given their prefix."""
    if wanted in prefix:
        return np.arange(len(names))
    lines = names.lines().lower()
    if ":" in wanted:
        lines = prefix + lines.replace("\n", f"\n{prefix}")
    if wanted not in lines:
        return np.zeros(0, dtype=np.int64)
    return np.flatnonzero([wanted in line for line in lines.split("\n")[: len(names)]])
