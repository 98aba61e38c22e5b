"""Each class's share of a batch, from whatever is known: the model's labels, people's labels and checks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench.engine.applying.combined_shares import combined
from workbench.engine.applying.prediction_powered import CheckedSample
from workbench.engine.applying.shares import Shares, correction_from
from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.phrases import natural_order
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import NONE, ClassNames, spelling_key
from workbench.engine.corpus.labels.columns import written_labels
from workbench.engine.corpus.labels.record import Answers
from workbench.engine.corpus.renaming import renamed, spelt_like
from workbench.engine.runs.batch import FileBatch, ModelVersion

# With fewer checks than the first, a batch counts as unchecked. One group of its texts needs the second.
FEWEST_CHECKS, FEWEST_IN_A_GROUP = 20, 10
NEEDS_A_CHECK = (
    "Some of these texts seem to be on a new topic, so what was measured on earlier texts may not hold "
    "here. The shares are only counted, and not corrected for the model's mistakes, until you check some "
    "of these texts at random."
)
TOO_FEW_CHECKS = f"At least {FEWEST_IN_A_GROUP} random checks are needed to correct the shares."

# The value that a text has in each of the columns that the shares are grouped by.
Group = tuple[str, ...]


class RowKind(NamedTuple):
    """All that the shares need to know of a text. Texts that are alike in this are counted together."""

    group: Group
    # The labels of our model, of a language model if the file has those, and of a person.
    ours: Answers
    theirs: Answers
    truth: Answers
    # CHECK; IN_POOL for a label that was given after checking began; FILE; or ONE_BY_ONE for any other.
    origin: str
    # Whether it is on a new topic for which the model has no class.
    outside: bool = False

    @property
    def given(self) -> Answers:
        """The label that is counted. The model's would only swell a class that the text is not of."""
        return (NONE,) if self.outside else self.ours


def own_labels(corpus: Corpus, classes: Sequence[str]) -> Corpus:
    """With labels spelt as the model's are, and "none of these" in one spelling however it was typed."""
    nones = [name for name in corpus.class_counts if spelling_key(name).strip("()") == NONE.strip("()")]
    unknown = [name for name in nones if spelling_key(name) not in map(spelling_key, classes)]
    return spelt_like(renamed(corpus, dict.fromkeys(unknown, NONE)), classes)


def count_kinds(batch: FileBatch, groups: Sequence[Group] | None, progress: Progress) -> Counter[RowKind]:
    groups, labels, kinds = groups or [()] * len(batch.labels), batch.labels, Counter[RowKind]()
    special = np.fromiter(map(bool, batch.corpus.labels), bool, len(labels))
    special[batch.without_class] = True
    special |= batch.corpus.asked is not None
    special &= not batch.model.tags_tokens
    # Most texts have only the model's label, and there may be millions of them.
    plain = checked(batch.counted[~special[batch.counted]].tolist(), progress, 10_000)
    for (group, ours), count in Counter((groups[row], labels[row]) for row in plain).items():
        for answers in zip(ours) if batch.model.tags_tokens else [ours]:
            kinds[RowKind(group, answers, (), (), origins.FILE)] += count
    if special.any():
        kinds.update(_row_kinds(batch, batch.counted[special[batch.counted]], groups, progress))
    return kinds


def _row_kinds(
    batch: FileBatch, rows: Rows, groups: Sequence[Group], progress: Progress
) -> Iterator[RowKind]:
    corpus, outside = own_labels(batch.corpus, batch.model.classes), set(batch.without_class.tolist())
    first = None if batch.labelled_first is None else set(batch.labelled_first.tolist())
    spelling = {spelling_key(name): name for name in batch.model.classes}
    copies = _copied_labels(corpus)
    for row in checked(rows.tolist(), progress):
        group, ours = groups[row], batch.labels[row]
        origin, own = corpus.origin(row), corpus.learnt_labels(row)
        by_person = bool(own) and origin in origins.BY_PEOPLE
        asked = corpus.asked_labels(row) or (corpus.answers_in(copies[row]) if copies and by_person else ())
        theirs = tuple(
            name if name in batch.model.classes else spelling.get(spelling_key(name), name) for name in asked
        )
        if not by_person:
            yield RowKind(group, ours, theirs, (), origins.FILE, row in outside)
            continue
        if corpus.edited_check(row):
            origin = origins.CHECK
        elif origin not in (origins.CHECK, origins.FILE) and first is not None and row not in first:
            origin = origins.IN_POOL
        elif origin not in (origins.CHECK, origins.IN_POOL, origins.FILE):
            origin = origins.ONE_BY_ONE
        yield RowKind(group, ours, theirs, own, origin, row in outside)


def _copied_labels(corpus: Corpus) -> Sequence[str] | None:
    """Where a person has typed over a language model's label, the sheet still has a copy of that label."""
    written = list(written_labels(list(corpus.columns)).values())
    # In a sheet that Apply wrote, the copy beside a person's label is our own model's answer.
    return (
        corpus.columns.get(written[0][1])
        if len(written) == 1 and "confidence" not in corpus.columns
        else None
    )


class LabelCounts:
    """It takes little memory, so a file of any size can be added a part at a time."""

    def __init__(self, model: ModelVersion) -> None:
        self.model, self.alarm = model, False
        self._kinds: Counter[RowKind] = Counter()
        # Of many files, those that have enough random checks. Their texts are not in `_kinds`.
        self._checked_files: list[LabelCounts] = []

    def add(self, batch: FileBatch, groups: Sequence[Group] | None, progress: Progress) -> "LabelCounts":
        self._kinds.update(count_kinds(batch, groups, progress))
        self.alarm |= bool(batch.topics)
        return self

    def to_saved(self) -> list[tuple[RowKind, int]]:
        return list(self._kinds.items())

    def add_file(self, saved: Iterable[Sequence[Any]]) -> Shares:
        """Add what `to_saved` gave for one of many files, and give that file's own shares.

        Random checks are a sample of their own file, and say nothing of another.
        """
        file = LabelCounts(self.model)
        for (*labels, origin, outside), count in saved:
            group, ours, theirs, truth = map(tuple, labels)
            file._kinds[RowKind(group, ours, theirs, truth, origin, outside)] = count
        if _total(each for each in file.to_saved() if each[0].origin == origins.CHECK) >= FEWEST_CHECKS:
            self._checked_files.append(file)
        else:
            for kind, count in file.to_saved():
                own = kind._replace(origin=origins.ONE_BY_ONE) if kind.origin == origins.CHECK else kind
                self._kinds[own] += count
        return file.shares()

    def shares(self) -> Shares:
        return self.by_group({})[0]

    @property
    def groups(self) -> set[Group]:
        return {kind.group for counts in (self, *self._checked_files) for kind in counts._kinds}

    def by_group(self, names: dict[Group, Group]) -> tuple[Shares, dict[Group, Shares]]:
        """The shares of all, and of each group. `names` joins groups, such as the days of a month."""
        if not self._checked_files:
            return self._own_shares(names)
        parts = [each._own_shares(names) for each in (self, *self._checked_files) if each._kinds]
        order = sorted({group for _, own in parts for group in own}, key=_in_order)
        groups = {group: combined([own[group] for _, own in parts if group in own]) for group in order}
        return combined([whole for whole, _ in parts]), groups

    def _own_shares(self, names: dict[Group, Group]) -> tuple[Shares, dict[Group, Shares]]:
        kinds, by_language_model = self._usable()
        known = self.model.classes
        others = {name for kind, _ in kinds for name in (*kind.given, *kind.truth)} - set(known)
        # With several labels a text, having none is no share of its own.
        extra = sorted(others - {NONE} if self.model.multi_label else others, key=natural_order)
        estimator = _ShareEstimator(
            self.model, ClassNames((*known, *extra)), by_language_model, self.alarm, kinds
        )
        members: dict[Group, list[tuple[RowKind, int]]] = {}
        for kind, count in kinds if names else ():
            members.setdefault(names[kind.group], []).append((kind, count))
        order = sorted(members, key=_in_order)
        return estimator.shares(kinds), {group: estimator.shares(members[group]) for group in order}

    def _usable(self) -> tuple[list[tuple[RowKind, int]], bool]:
        """With the labels that the shares rest on as `ours`, and whether those are a language model's."""
        kinds, known = list(self._kinds.items()), {*self.model.classes, NONE}
        filed = [(kind, count) for kind, count in kinds if kind.truth and kind.origin == origins.FILE]
        if 2 * _total(each for each in filed if known & set(each[0].truth)) <= _total(filed):
            # The file's column of labels is about something else.
            kinds = [
                (kind._replace(truth=()) if kind.origin == origins.FILE else kind, count)
                for kind, count in kinds
            ]
        # The checks can correct only a model whose answers for the checked texts are known too.
        checks = [each for each in kinds if each[0].origin == origins.CHECK]
        unread = [each for each in kinds if not each[0].truth]
        theirs = all(
            _total(each for each in some if each[0].theirs) >= 0.95 * _total(some)
            for some in (checks, unread)
        )
        if not (theirs and unread and _total(checks) >= FEWEST_CHECKS):
            return kinds, False
        return [(kind._replace(ours=kind.theirs or kind.ours), count) for kind, count in kinds], True


def _in_order(group: Group) -> list[Any]:
    return list(map(natural_order, group))


def _total(kinds: Iterable[tuple[RowKind, int]]) -> int:
    return sum(count for _, count in kinds)


class _ShareEstimator:
    """One way of correcting serves a whole batch and each of its groups, so that they can be compared."""

    def __init__(
        self,
        model: ModelVersion,
        classes: tuple[str, ...],
        by_language_model: bool,
        alarm: bool,
        kinds: list[tuple[RowKind, int]],
    ) -> None:
        self._model, self._classes, self._by_language_model = model, classes, by_language_model
        self._ids = {name: at for at, name in enumerate(classes)}
        self._is_checked = _total(each for each in kinds if each[0].origin == origins.CHECK) >= FEWEST_CHECKS
        lack = NEEDS_A_CHECK if alarm else model.lack
        self._correction = correction_from(model.confusion, TOO_FEW_CHECKS if self._is_checked else lack)

    def _count(self, labelled: Iterable[tuple[Iterable[str], int]]) -> Array:
        counts = np.zeros(len(self._classes))
        for names, count in labelled:
            for name in names:
                if name in self._ids:
                    counts[self._ids[name]] += count
        return counts

    def shares(self, kinds: list[tuple[RowKind, int]]) -> Shares:
        texts, checks = _total(kinds), [each for each in kinds if each[0].origin == origins.CHECK]
        unread = _total(each for each in kinds if not each[0].truth)
        uses_checks = self._is_checked and _total(checks) >= FEWEST_IN_A_GROUP
        # The checks stand for all the texts that they were drawn from, also those labelled afterwards.
        drawn_from = (origins.CHECK, origins.IN_POOL) if uses_checks else ()
        doubtful = [each for each in kinds if not each[0].truth or each[0].origin in drawn_from]
        settled = self._count((kind.truth, count) for kind, count in kinds if kind.origin not in drawn_from)
        given, sample, note = self._count((kind.given, count) for kind, count in doubtful), None, ""
        if uses_checks:
            sample = CheckedSample(
                _total(doubtful),
                _total(checks),
                given,
                self._count((kind.given, count) for kind, count in checks),
                self._count((kind.truth, count) for kind, count in checks),
                self._count((set(kind.given) & set(kind.truth), count) for kind, count in checks),
            )
            estimate, (low, high), known = sample.estimate, sample.interval, np.ones(len(given), bool)
        else:
            estimate, low, high, known, note = self._from_held_out(given, unread)
        # No class has fewer texts than people have put in it.
        least = self._count((kind.truth, count) for kind, count in kinds)
        rest = np.clip(settled + estimate - least, 0, unread)
        if not self._model.multi_label and rest.sum():
            rest *= unread / rest.sum()
        estimate, size, known = least + rest, max(texts, 1), known | (unread == 0 < texts)
        low = np.where(known, np.clip(settled + low, least, estimate) / size, 0)
        high = np.where(known, np.clip(settled + high, estimate, least + unread) / size, 1)
        return Shares(
            texts,
            self._count((kind.given, count) for kind, count in kinds) / size,
            estimate / size,
            low,
            high,
            bool(known.any()),
            note if unread or not texts else "",
            classes=self._classes,
            by_people=texts - unread,
            checks=_total(checks),
            right=_total(each for each in checks if set(each[0].ours) == set(each[0].truth)),
            sample=sample,
            by_language_model=self._by_language_model,
            from_file=_total(each for each in kinds if each[0].truth and each[0].origin == origins.FILE),
        )

    def _from_held_out(self, given: Array, texts: int) -> tuple[Array, Array, Array, Array, str]:
        """Counts and their intervals, which of them are corrected, and any note."""
        own = len(self._model.classes)
        found = self._correction.shares(given[:own], texts)
        # The held-out texts say nothing of a class that the model lacks.
        estimate, low, high = given.copy(), np.zeros(len(given)), np.full(len(given), float(texts))
        estimate[:own], low[:own], high[:own] = (
            texts * each for each in (found.estimate, found.low, found.high)
        )
        return estimate, low, high, high - low < texts, found.note
