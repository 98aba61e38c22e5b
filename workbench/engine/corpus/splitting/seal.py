"""The seal keeps a test set unseen, and counts each look at it. docs/evaluation.md gives the rules."""

import json
import threading
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from weakref import WeakSet

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.fingerprints import (
    Fingerprints,
    among,
    distinct,
    fingerprints,
    without,
)
from workbench.engine.corpus.splitting.pool import draw_pool
from workbench.engine.corpus.splitting.splits import NO_ROWS, Protocol, Split, make_split

_OWN_PART = "the corpus's own"
_POOL = "the random pool"
# Two further sets of texts are kept as parts: the checks by which the user has made a choice, and the
# sealed texts that turned up among new ones.
USED_CHECKS, _RECURRED = "used checks", "recurred"


def _no_texts() -> Fingerprints:
    return np.empty(0, dtype=np.int64)


@dataclass(frozen=True)
class Opening:
    """One look at the sealed test part."""

    # The number of the run that was chosen, or else of the latest, and the time in ISO 8601.
    run: int
    when: str
    # How it was seen, when not by scoring a run.
    how: str = ""


@dataclass(frozen=True, eq=False)
class ReservedPart:
    """The texts inside a reserved part and those outside it. A corpus's own split may have a text in both."""

    inside: Fingerprints = field(default_factory=_no_texts)
    outside: Fingerprints = field(default_factory=_no_texts)

    def rows(self, texts: Fingerprints, drawn: Rows, unit: Array) -> Rows:
        """The rows inside. A known text stays where it was; a new one goes with its group, or as drawn."""
        inside, outside = among(texts, self.inside), among(texts, self.outside)
        chosen = np.isin(np.arange(len(texts)), drawn)
        new = ~inside & ~outside
        chosen[new & np.isin(unit, unit[outside])] = False
        chosen[new & np.isin(unit, unit[inside & ~outside])] = True
        return np.flatnonzero(np.where(inside != outside, inside, chosen))

    def including(self, texts: Fingerprints, rows: Rows) -> "ReservedPart":
        return ReservedPart(
            distinct(self.inside, texts[rows]), distinct(self.outside, np.delete(texts, rows))
        )

    def translated(self, old: Fingerprints, new: Fingerprints) -> "ReservedPart":
        """For a file that was read again: each row's new text goes inside or outside as its old one did."""
        unknown = ~among(new, self.inside) & ~among(new, self.outside)
        inside, outside = (distinct(new[unknown & among(old, side)]) for side in (self.inside, self.outside))
        return ReservedPart(
            distinct(self.inside, without(inside, outside)),
            distinct(self.outside, without(outside, inside)),
        )


@dataclass(eq=False)
class Seal:
    """Records which texts are in the test set, and which have been free to be shown or learnt from.

    Every split of a project is drawn here. An edit never moves a text into or out of the test set.
    A new way of splitting may, and that counts as an opening.
    Safe to use from several threads: arrays and lists are replaced, never changed.
    """

    # The texts that a split has left free to be shown and learnt from, and those that one has sealed.
    seen: Fingerprints = field(default_factory=_no_texts)
    sealed: Fingerprints = field(default_factory=_no_texts)
    # Each part that has been reserved, by the settings that drew it.
    parts: dict[str, ReservedPart] = field(default_factory=dict)
    openings: list[Opening] = field(default_factory=list)
    latest_run: int = 0
    # The corpora that would be split otherwise outside this project.
    overruled: WeakSet[Corpus] = field(default_factory=WeakSet)

    def __post_init__(self) -> None:
        self._lock = threading.RLock()
        self._admitted: WeakSet[Split] = WeakSet()
        self._last_exposed: object = None
        # Each row's text before and after its file was read again, perhaps from another column.
        self._reread = _no_texts(), _no_texts()

    def copy(self) -> "Seal":
        with self._lock:
            return replace(self)

    @property
    def has_pool(self) -> bool:
        return _POOL in self.parts

    def reserve_pool(self, corpus: Corpus, progress: Progress) -> None:
        """Draw the random pool, if there is none yet. No split then shows its texts or learns from them."""
        if not self.has_pool:
            part = ReservedPart(distinct(fingerprints(corpus, progress)[draw_pool(corpus, progress)]))
            with self._lock:
                self.parts = {_POOL: part} | self.parts

    def pool(self, corpus: Corpus, progress: Progress) -> Rows:
        if not self.has_pool:
            return NO_ROWS
        return np.flatnonzero(among(fingerprints(corpus, progress), self.parts[_POOL].inside))

    def draw(self, corpus: Corpus, protocol: Protocol, seed: int, progress: Progress) -> Split:
        """A split whose test part is the one that these settings gave before. `admit` it before any use."""
        pool = self.pool(corpus, progress)
        if not protocol.seals:
            return make_split(corpus, protocol, seed, progress, pool=pool)
        texts, name = fingerprints(corpus, progress), _part_name(corpus, protocol)

        def settle(drawn: Rows, unit: Array) -> Rows:
            with self._lock:
                part = self.parts.get(name, ReservedPart())
                rows = part.rows(texts, drawn, unit)
                self.parts = self.parts | {name: part.including(texts, rows)}
                if not np.array_equal(rows, drawn):
                    self.overruled.add(corpus)
            return rows

        return make_split(corpus, protocol, seed, progress, settle, pool)

    def admit(self, corpus: Corpus, split: Split, progress: Progress) -> Split:
        """Record a split's sides, counting an opening if a text has changed sides for the first time.

        The split comes back with a warning if its test part has texts that were seen.
        """
        texts = fingerprints(corpus, progress)
        with self._lock:
            if split not in self._admitted:
                self._record(*sides(texts, split))
            spent = int(among(texts[split.test], self._spent()).sum())
            if spent:
                warning = (
                    f"{spent:,} of the {len(split.test):,} documents of the test set have already been "
                    "shown or trained on, so a score on them will probably be too high."
                )
                split = replace(split, warnings=(*split.warnings, warning))
            self._admitted.add(split)
        return split

    def _spent(self) -> Fingerprints:
        """The texts that have been both sealed and seen, unless the corpus's own split made them so."""
        own = self.parts.get(_OWN_PART, ReservedPart())
        both = self.sealed[among(self.sealed, self.seen)]
        return without(both, own.inside[among(own.inside, own.outside)])

    def _record(self, seen: Fingerprints, sealed: Fingerprints) -> None:
        before, was_sealed = self._spent(), self.sealed
        self.seen, self.sealed = distinct(self.seen, seen), distinct(self.sealed, sealed)
        crossed = without(self._spent(), before)
        unsealed = int(among(crossed, was_sealed).sum())
        changes = [f"took {counted(unsealed, 'text')} out of the test set"] if unsealed else []
        if resealed := len(crossed) - unsealed:
            changes.append(
                f"put into the test set {counted(resealed, 'text')} that had been shown or trained on"
            )
        if changes:
            self.count_opening(self.latest_run, f"a new split {' and '.join(changes)}")

    @property
    def test_set(self) -> Fingerprints:
        """The texts that are sealed, and have never been free. The random pool is no test set."""
        return without(self.sealed, self.seen)

    def holds(self, part: str, texts: Fingerprints) -> Array:
        return among(texts, self.parts.get(part, ReservedPart()).inside)

    def in_pool(self, texts: Fingerprints) -> Array:
        return self.holds(_POOL, texts)

    def add_to(self, part: str, texts: Fingerprints) -> Fingerprints:
        with self._lock:
            inside = distinct(self.parts.get(part, ReservedPart()).inside, texts)
            self.parts = self.parts | {part: ReservedPart(inside)}
        return inside

    def sealed_among(self, texts: Fingerprints) -> Fingerprints:
        """The sealed texts among some that are about to be shown, or none if they only recur by chance.

        A few stock phrases, such as "thanks", turn up in any new file. They pass if they are far rarer there
        than in the corpus, until a tenth of the test set has passed in all.
        """
        test, texts = self.test_set, distinct(texts)
        found = texts[among(texts, test)]
        rare = 3 * len(found) * (len(test) + len(self.seen)) < len(test) * len(texts)
        passed = len(distinct(self.parts.get(_RECURRED, ReservedPart()).inside, found))
        if len(found) and rare and 10 * passed <= len(test):
            self.add_to(_RECURRED, found)
            return found[:0]
        return found

    def expose(self, texts: Fingerprints, how: str) -> None:
        """Count an opening if any of these texts is sealed. The very same look, taken again, is not counted.

        `how` says what was done with them, and `{}` in it stands for how many they are.
        """
        with self._lock:
            shown = distinct(texts[among(texts, self.test_set)])
            if len(shown) and self._last_exposed != (look := (how, shown.tobytes(), len(self.seen))):
                self._last_exposed = look
                self.count_opening(self.latest_run, how.format(counted(len(shown), "test text")))

    def count_opening(self, run: int, how: str = "") -> None:
        with self._lock:
            now = datetime.now(UTC).isoformat(timespec="seconds")
            self.openings = [*self.openings, Opening(run, now, how)]

    def keep_parts(self, earlier: "Seal", before: Corpus, corpus: Corpus, progress: Progress) -> None:
        """Reserve what `earlier` did, now that the files of `before` have been read again as `corpus`."""
        if before.ids == corpus.ids:
            self._reread = fingerprints(before, progress), fingerprints(corpus, progress)
        if (before.parts, before.groups) == (corpus.parts, corpus.groups):
            self.parts |= {
                name: part.translated(*self._reread)
                for name, part in earlier.parts.items()
                if len(part.inside) and name not in (_POOL, USED_CHECKS, _RECURRED)
            }

    def remember(self, earlier: "Seal") -> None:
        """Take over what was seen in an earlier project on the same files. Call `keep_parts` first."""
        past = earlier.copy()
        history = ReservedPart(past.sealed, past.seen).translated(*self._reread)
        with self._lock:
            seen, sealed = self.seen, self.sealed
            self.seen, self.sealed = history.outside, history.inside
            self.openings = [
                Opening(0, each.when, "before the file was read again") for each in past.openings
            ]
            self._record(seen, sealed)


def sides(texts: Fingerprints, split: Split) -> tuple[Fingerprints, Fingerprints]:
    """The texts that a split leaves free, and those that it seals or has opened. None is in both."""
    reserved = split.dev if split.scores_test else NO_ROWS if split.sealed is None else split.sealed
    free = distinct(
        texts[split.train] if split.scores_test else np.delete(texts, np.concatenate([reserved, split.pool]))
    )
    return free, without(distinct(texts[reserved]), free)


def _part_name(corpus: Corpus, protocol: Protocol) -> str:
    """A key that is equal for all protocols that ask for the same test part."""
    if "test" in (corpus.own_split or ()):
        return _OWN_PART
    settings = asdict(protocol) | {"protocol": None, "folds": None, "shares": protocol.shares[2]}
    return json.dumps({name: value for name, value in settings.items() if value}, sort_keys=True)
