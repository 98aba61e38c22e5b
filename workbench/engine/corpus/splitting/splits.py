"""Dividing a corpus into the parts that are learnt from, scored on and sealed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import ClassVar

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import Configurable, option
from workbench.engine.base.progress import Progress
from workbench.engine.base.sets import difference, intersection, union
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels.origins import CHOSEN, SAMPLED
from workbench.engine.corpus.splitting.sampler import StratifiedSampler
from workbench.engine.corpus.splitting.units import Units, exact_units, near_units

FEWEST_TO_SCORE = 10
FEWEST_FOR_HOLD_OUT = 1000
# A score on fewer documents says that it is on a handful.
HANDFUL = 30
# This many sampled labels give the score, however many chosen ones there are beside them.
_ENOUGH_SAMPLED = 100
FIT_TO_CHOSEN = "score on selected texts"
NOT_ACCURACY = (
    "The labelled texts were not drawn at random, so a score on them does not tell how well the model "
    "does on new texts."
)
NO_ROWS: Rows = np.empty(0, dtype=np.int64)
METHODS = {
    "auto": "Use the corpus's own split if it has one. Otherwise use a validation set, or cross-validation "
    "if fewer than 1,000 documents have a label.",
    "hold-out": "Train on the training set, and score each run on the validation set, which is kept out of "
    "training.",
    "k-fold": "Keep the test set aside, and divide the other documents into parts. Each part is scored by a "
    "model that was trained on the other parts.",
    "k-fold-all": (
        "Cross-validate on every document, and keep no test set. Use this to compare with published results."
    ),
    "none": "Train on every document. There is no score and no test set. Use this for small worked examples.",
}
_TOO_FEW_GROUPS = (
    "Most of the texts are near copies of one another, so the model had to be scored on near copies of "
    "its training texts. The score is probably too high. Add more varied texts."
)


@dataclass(frozen=True)
class Protocol(Configurable):
    """How a score is obtained."""

    name: ClassVar[str] = "protocol"

    protocol: str = option(
        "auto",
        "How documents are kept out of training, so that the model can be scored on them.",
        choices=tuple(METHODS),
        label="Method",
    )
    shares: tuple[int, ...] = option(
        (70, 15, 15),
        "The percentages of the documents for the training set, the validation set and the test set.",
        kind="ints",
        low=0,
        high=100,
        label="Shares",
    )
    folds: int = option(
        5,
        "The number of parts (folds) in cross-validation. Each part is scored by a model that was "
        "trained on the other parts.",
        low=2,
        high=1000,
        usual=(2, 20),
        label="Folds",
    )
    group: str = option(
        "",
        "A field, such as the author. Documents with the same value in it are kept in the same set.",
        label="Group by",
    )
    near_copies: bool = option(
        True,
        "Keep texts that are nearly the same in the same set, so that the model is not scored on a "
        "text that it has almost seen. Exact copies are always kept together.",
        label="Near copies",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.shares) != 3 or sum(self.shares) != 100 or not self.shares[0]:
            raise WorkbenchError(
                f"The split {'/'.join(map(str, self.shares))} cannot be used. Give three percentages that "
                "add up to 100, for training, validation and test, such as 70/15/15. The first must be "
                "above 0."
            )

    @property
    def seals(self) -> bool:
        return self.protocol not in ("k-fold-all", "none")


@dataclass(frozen=True, eq=False)
class Split:
    """Labelled rows by their use. Under cross-validation `dev` is empty and `folds` divide `train`."""

    train: Rows
    dev: Rows
    test: Rows
    folds: tuple[Rows, ...] = ()
    # Every row, labelled or not, that must not be shown.
    sealed: Rows | None = None
    # The scored rows are a test part that was opened, or a separate test corpus.
    scores_test: bool = False
    warnings: tuple[str, ...] = ()
    # The random pool, which is neither shown, learnt from nor scored here.
    pool: Rows = field(default_factory=lambda: NO_ROWS)
    # The scored labels are no sample of the corpus.
    chosen: bool = False

    @property
    def nbytes(self) -> int:
        parts = (self.train, self.dev, self.test, *self.folds, self.sealed)
        return sum(rows.nbytes for rows in parts if rows is not None)

    @property
    def pairs(self) -> list[tuple[Rows, Rows]]:
        """The rows learnt from and the rows scored, for each model that the score needs."""
        if self.folds:
            return [(np.setdiff1d(self.train, fold, assume_unique=True), fold) for fold in self.folds]
        return [(self.train, self.dev)] if len(self.dev) else []

    @property
    def scored_on(self) -> str:
        """Such as "dev" or "5-fold", as JSON has it. People read `scored_in_words`."""
        if self.chosen:
            return "chosen"
        return f"{len(self.folds)}-fold" if self.folds else "test" if self.scores_test else "dev"

    @property
    def scored_in_words(self) -> str:
        """Such as "validation" or "cross-validation", to stand before "accuracy"."""
        if self.chosen:
            return "selected"
        return "cross-validation" if self.folds else "test" if self.scores_test else "validation"

    def measure(self, title: str) -> str:
        """What a score with this title may be called."""
        return FIT_TO_CHOSEN if self.chosen else title

    def score_name(self, title: str) -> str:
        return FIT_TO_CHOSEN if self.chosen else f"{self.scored_in_words} {title}"

    @property
    def hidden(self) -> Rows:
        return self.pool if self.sealed is None else union(self.sealed, self.pool)

    def visible(self, documents: int) -> Rows:
        return np.delete(np.arange(documents), self.hidden)

    def unsealed(self, documents: int) -> Rows:
        """All the rows that are not in the test set. Unlike `visible`, they include the random pool."""
        return union(self.visible(documents), self.pool)

    def opened(self) -> "Split":
        """Learn from all that was unsealed, and score on the test part."""
        if not len(self.test):
            raise WorkbenchError(
                "There is no test set. Choose a split that keeps some documents for the test, such as "
                "70/15/15."
            )
        train = union(self.train, self.dev)
        return Split(train, self.test, NO_ROWS, scores_test=True, warnings=self.warnings, pool=self.pool)

    def describe(self) -> str:
        size, folds = len(self.train), len(self.folds)
        parts = [f"Cross-validation of {size:,} in {folds} parts" if folds else f"Train {size:,}"]
        if len(self.dev):
            parts.append(f"{self.scored_in_words} {len(self.dev):,}")
        if len(self.test):
            parts.append(f"test {len(self.test):,}")
        return " / ".join(parts) + ("" if self.folds or len(self.dev) else ", no score")


def units(corpus: Corpus, protocol: Protocol, progress: Progress) -> Array:
    """For each document, the first row of all that must stay with it."""
    return _units(corpus, protocol, progress).first


def _units(corpus: Corpus, protocol: Protocol, progress: Progress) -> Units:
    if not protocol.near_copies:
        return exact_units(corpus, protocol.group, progress)
    # A supplied test part must not shape the folds of the rest.
    supplied = _own_part(corpus, "test") if protocol.seals else NO_ROWS
    return near_units(corpus, protocol.group, supplied, progress)


def make_split(
    corpus: Corpus,
    protocol: Protocol,
    seed: int,
    progress: Progress,
    settle: Callable[[Rows, Array], Rows] = lambda drawn, _: drawn,
    pool: Rows = NO_ROWS,
) -> Split:
    """A stratified split. The test part ignores the seed, so that trying another seed unseals nothing.

    `settle` takes the rows drawn for the test set and each row's unit, and returns the rows to seal.
    """
    scorable, chosen = _scorable(corpus)
    scorable = difference(scorable, pool) if len(pool) else scorable
    split = replace(_split_of(corpus, scorable, protocol, seed, progress, settle), pool=pool)
    if corpus.origins is None:
        return split
    # The other labels are only learnt from, unless that would give away a text that is scored.
    others = difference(intersection(corpus.learnable, split.visible(len(corpus))), scorable)
    if split.pairs:
        unit = units(corpus, protocol, progress)
        others = others[~np.isin(unit[others], unit[np.concatenate([split.dev, *split.folds])])]
    return replace(split, train=union(split.train, others), chosen=chosen and bool(split.pairs))


def _scorable(corpus: Corpus) -> tuple[Rows, bool]:
    """The rows that may be held out, and whether some were chosen. Only people's labels may score."""
    sampled, chosen = corpus.labelled_by(*SAMPLED), corpus.labelled_by(*CHOSEN)
    if len(sampled) >= min(len(chosen), _ENOUGH_SAMPLED):
        return sampled, False
    return union(sampled, chosen), True


def _split_of(
    corpus: Corpus,
    labelled: Rows,
    protocol: Protocol,
    seed: int,
    progress: Progress,
    settle: Callable[[Rows, Array], Rows],
) -> Split:
    method = protocol.protocol
    own_dev, own_test = (_own_part(corpus, part) for part in ("dev", "test"))
    supplied = len(own_dev) + len(own_test) > 0
    if method == "none" or (method == "auto" and len(labelled) < FEWEST_TO_SCORE and not supplied):
        note = f"There is no score yet, because fewer than {FEWEST_TO_SCORE} documents have a label."
        if len(labelled) < len(corpus.learnable):
            note = (
                f"There is no score yet, because fewer than {FEWEST_TO_SCORE} documents have a person's "
                "label, apart from any random checks. The labels of rules and models are never used for a "
                "score."
            )
        if not len(sealed := settle(NO_ROWS, np.arange(len(corpus)))):
            return Split(labelled, NO_ROWS, NO_ROWS, warnings=(note,) if method == "auto" else ())
        train, test = difference(labelled, sealed), intersection(labelled, sealed)
        return Split(train, NO_ROWS, test, sealed=sealed, warnings=(note,))
    progress.update("Splitting the corpus")
    together = _units(corpus, protocol, progress)
    sampler = StratifiedSampler(corpus, together.first, progress)
    everything = np.arange(len(corpus))
    if not protocol.seals:
        sealed = NO_ROWS
    elif len(own_test):
        sealed = own_test
    else:
        sealed = sampler.draw(difference(everything, own_dev), protocol.shares[2] / 100, salt=-1, late=False)
    sealed = settle(sealed, sampler.unit)
    exact = exact_units(corpus, protocol.group, progress).first
    divide = partial(_divide_unsealed, corpus, labelled, protocol, seed, sampler, sealed, own_dev)
    try:
        split, notes = divide(), together.warnings
    except WorkbenchError:
        sampler.unit = exact
        split, notes = divide(), (_TOO_FEW_GROUPS,)
    overlap = overlap_warnings(corpus, exact, split.train, union(split.dev, split.test))
    return replace(split, warnings=(*notes, *overlap))


def _divide_unsealed(
    corpus: Corpus,
    labelled: Rows,
    protocol: Protocol,
    seed: int,
    sampler: StratifiedSampler,
    sealed: Rows,
    own_dev: Rows,
) -> Split:
    method = protocol.protocol
    train_share, dev_share, _ = protocol.shares
    rest = difference(np.arange(len(corpus)), sealed)
    dev = NO_ROWS
    if method == "auto" and len(own_dev):
        dev = difference(own_dev, sealed)
    elif method == "hold-out" or (method == "auto" and len(labelled) >= FEWEST_FOR_HOLD_OUT):
        dev = sampler.draw(rest, dev_share / (train_share + dev_share), seed)
    dev, test = intersection(dev, labelled), intersection(sealed, labelled)
    train = difference(intersection(rest, labelled), dev)
    if len(dev) or (method == "hold-out" and not dev_share):
        return Split(train, dev, test, sealed=sealed)
    if method == "hold-out":
        raise WorkbenchError(
            f"{corpus.name} has too few documents or groups for a validation set. Use cross-validation "
            "instead."
        )
    drawn = (intersection(fold, labelled) for fold in sampler.folds(rest, protocol.folds, seed))
    folds = tuple(fold for fold in drawn if len(fold))
    if len(folds) < protocol.folds and (method != "auto" or len(folds) < 2):
        raise WorkbenchError(
            f"{corpus.name} has only {len(folds)} distinct texts or groups for cross-validation in "
            f"{protocol.folds} parts. Use fewer parts (folds), or add documents."
        )
    return Split(train, NO_ROWS, test, folds, sealed)


def _own_part(corpus: Corpus, part: str) -> Rows:
    if (parts := corpus.own_split) is None:
        return NO_ROWS
    sampled = corpus.labelled_by(*SAMPLED)
    rows = sampled[[parts[row] == part for row in sampled.tolist()]]
    # With only a validation file and a test file, the first is needed for training.
    return rows if any(name != "test" and name != part for name in parts) else NO_ROWS


def overlap_warnings(corpus: Corpus, unit: Array, train: Rows, scored: Rows) -> tuple[str, ...]:
    """A split that the user supplied is left as it is, and only warned about."""
    # Each target word has its own model, which never meets another word's passages.
    unit = corpus.within_tasks(unit)
    if not (shared := int(np.isin(unit[scored], unit[train]).sum())):
        return ()
    return (
        f"{shared:,} of the documents that are used for scoring have the same text or group as a training "
        "document, so the score is probably too high.",
    )
