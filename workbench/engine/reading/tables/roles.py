"""Deciding what each column is for."""

from workbench.engine.base.messages import Message
from workbench.engine.base.phrases import quoted
from workbench.engine.base.progress import checked
from workbench.engine.corpus.labels.classes import spelling_key
from workbench.engine.corpus.labels.columns import is_bookkeeping
from workbench.engine.reading.column_names import (
    OTHER_ANSWERS,
    UNRANKED,
    about_labelling,
    label_rank,
    names_coder,
    names_role,
    names_sender,
    names_serial,
    names_title,
    part_named,
    text_rank,
    words_of,
)
from workbench.engine.reading.options import NO_LABELS, Ambiguous
from workbench.engine.reading.session import Session
from workbench.engine.reading.table import RawTable, filled_width
from workbench.engine.reading.tables.given_roles import given_roles
from workbench.engine.reading.tables.header import unnamed
from workbench.engine.reading.tables.indicators import (
    INDICATED,
    add_indicated_label,
    code_columns,
    coded,
    stem_of,
    tick_columns,
    ticked,
)
from workbench.engine.reading.tables.profile import Profile
from workbench.engine.reading.tables.span_cells import span_columns

# With more values than this, an unnamed column of numbers holds amounts or codes of some other kind.
_MOST_NUMBERED_CLASSES = 20


class NoLabels(Ambiguous):
    """A file that holds texts alone. Among several files, its name may be their class."""

    code = "no-labels"


def assign_roles(table: RawTable, session: Session) -> None:
    """Give every column a role. If that cannot be done with confidence, leave the best guess and raise."""
    guess = _Guess(table, session)
    try:
        guess.run()
    finally:
        table.roles = {name: guess.roles.get(name, "field") for name in table.names}


class _Guess:
    def __init__(self, table: RawTable, session: Session) -> None:
        self.table, self.session = table, session
        self.roles: dict[str, str] = {}
        self.profiles = {
            name: Profile(table.records, column)
            for column, name in checked(enumerate(table.names), session.progress, every=1)
        }

    def run(self) -> None:
        self.roles = given_roles(self.table, self.session)
        given = set(self.roles)
        self._find_bookkeeping()
        if self.session.class_keys and self.session.labelled and not self._has("label"):
            self._find_codebook_labels()
        if not self._has("text") and not self._declared_numeric():
            self._find_text()
        if not self._has("label") and self.session.options.label_column != NO_LABELS:
            self._find_label()
        self._find_target()
        sentence = [
            f'the {role} is in "{name}"'
            for role in ("text", "label", "target", "group", "part")
            for name in self.table.names
            if self.roles.get(name) == role and name not in given
        ]
        if not self._has("text"):
            self.session.assume("No column holds text, so the model learns from the other columns.")
        if sentence:
            self.session.assume(f"T{'; '.join(sentence)[1:]}.")

    def _has(self, role: str) -> bool:
        return role in self.roles.values()

    def _free(self) -> list[str]:
        return [name for name in self.table.names if name not in self.roles]

    def _declared_numeric(self) -> bool:
        like = self.session.like
        return self.table.numbers is not None or (like is not None and not like.has_text)

    def _find_bookkeeping(self) -> None:
        for name in self._free():
            profile, first = self.profiles[name], name == self.table.names[0]
            if name == OTHER_ANSWERS or is_bookkeeping(name, self.table.names):
                self.roles[name] = "ignored"
            elif not profile.cells:
                if min(label_rank(name), text_rank(name)) == UNRANKED:
                    self.roles[name] = "ignored"
            elif names_role(name, "part") and all(map(part_named, profile.counts)) and not self._has("part"):
                self.roles[name] = "part"
            elif names_role(name, "group") and not self._has("group") and self._named_label():
                self.roles[name] = "group"
            elif names_role(name, "id") and label_rank(name) == UNRANKED:
                alone = len(self._free()) <= 2 and profile.repeats and self.session.labelled
                if not alone and (first or profile.novelty > 0.5):
                    self.roles[name] = "ignored" if self._has("id") else "id"
            elif names_serial(name) and profile.names_rows and len(self._free()) > 2 and not self._has("id"):
                self.roles[name] = "id"
            elif first and profile.counts_rows and label_rank(name) == UNRANKED:
                spare = len(self._free()) > 2 or not self.session.labelled
                if spare and (name == unnamed(0) or len(profile.cells) >= 10):
                    self.roles[name] = "id"

    def _find_codebook_labels(self) -> None:
        """The column that holds the codebook's names is the label, however few its cells are."""
        named = {
            name: sum(
                any(map(self.session.names_class, (cell, *cell.split(";"))))
                for cell in self.profiles[name].cells
            )
            for name in self._free()
        }
        fitting = [name for name, count in named.items() if 2 * count > len(self.profiles[name].cells)]
        if len(fitting) == 1:
            self.roles[fitting[0]] = "label"
        elif not any(named.values()) and not any(
            label_rank(name) < 4 or self.session.names_class(name) for name in named
        ):
            # Or a column such as "channel" would be taken for it.
            raise NoLabels(
                f"No column of {self.table.source_name} holds the codebook's classes.",
                "{Name one with label_column}.",
            )

    def _named_label(self) -> bool:
        return self._has("label") or any(label_rank(name) < 6 for name in self._free())

    def _find_text(self) -> None:
        profiles, free = self.profiles, self._free()
        if len(free) == 1 and (not profiles[free[0]].numeric or text_rank(free[0]) < UNRANKED):
            self.roles[free[0]] = "text"
            return
        wordy = [
            name for name in free if profiles[name].wordy and label_rank(name) >= min(4, text_rank(name))
        ]
        wordy = [name for name in wordy if not (label_rank(name) < 2 and profiles[name].repeats)]
        wordy.sort(key=lambda name: (-profiles[name].words, -len(profiles[name].counts)))
        longest = profiles[wordy[0]].words if wordy else 0
        exact = [name for name in free if text_rank(name) == 0 and (profiles[name].cells or longest < 3)]
        named = exact or [
            name for name in wordy if text_rank(name) < UNRANKED and profiles[name].words >= longest / 4
        ]
        prose = [name for name in wordy if profiles[name].words >= 3 and not profiles[name].repeats]
        varied = [name for name in wordy if not profiles[name].repeats and len(profiles[name].counts) > 1]
        numeric = sum(profiles[name].numeric for name in free)
        if named:
            best = min(map(text_rank, named))
            choices = [
                name for name in named if text_rank(name) // 2 == best // 2 and (best or name in exact)
            ]
        elif prose:
            choices = prose
        elif numeric >= 2 + (len(wordy) > 1) or (
            numeric and len(wordy) == 1 and len(free) == 2 and not varied
        ):
            choices = []
        elif varied:
            choices = varied if profiles[varied[0]].rows > 20 else varied[:1]
        else:
            choices = wordy[:1] if len(free) <= 2 or longest >= 3 else []
        if not choices:
            return
        choices.sort(key=lambda name: -profiles[name].words)
        self.roles[choices[0]] = "text"
        titles = [name for name in wordy if self._is_title(name, choices[0])]
        self.roles |= dict.fromkeys(titles, "text")
        rivals = [
            name
            for name in choices
            if profiles[name].words > profiles[choices[0]].words / 2 and name not in titles
        ]
        if len(rivals) > 1 and (self._named_label() or len(self._free()) > 1 or not self.session.labelled):
            raise Ambiguous(
                f"the text could be in any of {quoted(rivals)}.",
                "{Name one with text_column}.",
                place=self.table.source_name,
            )
        for name in prose:
            if name not in self.roles and profiles[name].words >= 8 and label_rank(name) == UNRANKED:
                self.session.warn(
                    Message(
                        f'The column "{name}" holds text too, but it was kept as a field and is not part '
                        "of the text.",
                        "To use it, {give text_column}.",
                    )
                )

    def _is_title(self, name: str, body: str) -> bool:
        """By its name; or with no header, as short prose just before the body."""
        own, names = self.profiles[name], self.table.names
        if name == body or own.repeats or own.words < 2 or names_title(body):
            return False
        before = names.index(name) + 1 == names.index(body) and own.words < self.profiles[body].words / 2
        return names_title(name) if self.table.has_header else before and own.words >= 3 and len(names) > 2

    def _take_spread_labels(self, names: list[str], ticks: list[str]) -> bool:
        """From those of `names` that are a first code and further ones, or else from the `ticks`."""
        table = self.table
        refused = self.session.options.roles.get(INDICATED, "label") != "label" or INDICATED in table.names
        if refused or any(filled_width(row) > len(table.names) for _, row in table.records):
            return False
        if columns := code_columns(table, self.profiles, names):
            add_indicated_label(table, coded(table, columns))
            self.session.assume(f"The labels are in {quoted(columns)} together.")
        elif (columns := ticks) and (labels := ticked(table, columns)):
            add_indicated_label(table, labels)
            self.session.assume(
                f"The labels are the columns {quoted(columns)}. A text has those that are ticked in its row."
            )
        else:
            return False
        self.roles |= dict.fromkeys(columns, "ignored") | {INDICATED: "label"}
        return True

    def _find_spread_labels(self, best: list[str]) -> bool:
        """`best` are the likeliest single columns. One that is named as the label yields only to its like."""
        like, free = self.session.like, self._free()
        if like and INDICATED in like.roles:
            earlier = [name for name in self.table.names if like.roles.get(name) == "ignored"]
            return self._take_spread_labels(earlier, tick_columns(self.profiles, earlier))
        if not (self.session.labelled and self._has("text")):
            return False
        ticks = tick_columns(self.profiles, free)
        if best and label_rank(best[0]) < 6:
            kin = [name for name in free if stem_of(name) == stem_of(best[0])]
            return self._take_spread_labels(kin, [name for name in ticks if name in best] * (len(best) > 1))
        return self._take_spread_labels(free, ticks)

    def _without_decoys(self, names: list[str]) -> list[str]:
        """Less a labelling tool's bookkeeping, and its few gold answers beside a full column."""
        fullest = max((len(self.profiles[name].cells) for name in names), default=0)

        def is_decoy(name: str) -> bool:
            own, words = self.profiles[name], words_of(name)
            serial = words[-1:] == ("id",) and not own.repeats and len(own.cells) > 5
            return serial or about_labelling(name) or ("gold" in words and 4 * len(own.cells) < fullest)

        return [name for name in names if not is_decoy(name)]

    def _is_about_the_text(self, name: str) -> bool:
        """Whether a column that repeats is still no label, though nothing in its name says so."""
        own, like = self.profiles[name], self.session.like
        if label_rank(name) < 6 or not self._has("text"):
            return False
        if like and like.roles and self.table.has_header:
            return own.counts.keys().isdisjoint(map(spelling_key, like.classes))
        dated = any(each.moments for each in self.profiles.values())
        # Classes are numbered from 0 or 1, with no gaps.
        numbered = own.counts.keys() <= set(map(str, range(len(own.counts) + 1)))
        amounts = own.numeric and len(own.counts) > _MOST_NUMBERED_CLASSES and not numbered
        constant = len(own.counts) == 1 and len(own.cells) == own.rows >= 10
        return (
            label_rank(name) == UNRANKED
            and self.table.has_header
            and (amounts or constant or (dated and names_sender(name)))
        )

    def _find_label(self) -> None:
        profiles, free, labelled = self.profiles, self._free(), self.session.labelled
        small = len(self.table.records) < 20
        possible = [
            name for name in free
            if profiles[name].repeats or profiles[name].lists
            or (label_rank(name) < UNRANKED and (profiles[name].nested or profiles[name].pieces_repeat))
            or (profiles[name].nested and "label" in profiles[name].cells[0])
            or (label_rank(name) < 4 and not profiles[name].measures)
            or (small and profiles[name].cells and profiles[name].words <= 4 and not profiles[name].moments)
        ]  # fmt: skip
        possible = [name for name in self._without_decoys(possible) if not self._is_about_the_text(name)]
        choices = self._likeliest([name for name in possible if len(profiles[name].counts) > 1] or possible)
        exact = [name for name in possible if label_rank(name) == 0]
        choices = exact or choices
        coders = [
            name for name in free if names_coder(name) and profiles[name].repeats and not names_serial(name)
        ]
        if len(coders) < 2 and self._find_spread_labels(choices):
            return
        if not labelled:
            # A column that is not surely the label may be one that the model needs.
            sure = len(choices) == 1 and (
                label_rank(choices[0]) < 4 or (not self.table.has_header and not profiles[choices[0]].numeric)
            )
            choices = choices if sure and not span_columns(self.table, choices) else []
        elif not choices:
            raise NoLabels(
                f"{self.table.source_name} has no column of labels among {quoted(self.table.names)}.",
                "Add one, {name it with label_column}, or check {delimiter}.",
            )
        if labelled and len(coders) > 1 and not set(exact) - set(coders):
            self.roles[coders[0]] = "label"
            self.session.assume(
                f"{quoted(coders)} are coders: people who labelled the same texts. The first coder's "
                "labels are used. You can compare them under Data > Coders."
            )
            return
        several = len(choices) > 1 and not self._say_the_same(choices)
        if choices:
            self.roles[choices[0]] = "label"
        if several:
            raise Ambiguous(
                f"the label could be in any of {quoted(choices)}.",
                "{Name one with label_column}.",
                place=self.table.source_name,
            )

    def _likeliest(self, names: list[str]) -> list[str]:
        best = min(map(label_rank, names), default=UNRANKED)
        if best < 6:
            chosen = [name for name in names if label_rank(name) == best]
            return [name for name in chosen if not self._is_target(name)] or chosen
        names = [name for name in names if self.profiles[name].repeats] or names
        if self._has("text"):
            return sorted(names, key=label_rank)
        worded = [name for name in names if not self.profiles[name].numeric]
        if len(worded) == 1:
            return worded
        return self.table.names[-1:] if self.table.names[-1] in names else names

    def _say_the_same(self, names: list[str]) -> bool:
        columns = [self.table.names.index(name) for name in names]
        rows = {
            tuple(cells[column] for column in columns)
            for _, cells in self.table.records
            if len(cells) > max(columns)
        }
        return len(self.table.records) >= 20 and all(
            len(set(values)) == len(rows) for values in zip(*rows, strict=True)
        )

    def _is_target(self, name: str) -> bool:
        """Whether a column names a word that stands in its row's text."""
        if name == "lexelt":
            return True
        if not names_role(name, "target") or not self._has("text") or not self.profiles[name].wordy:
            return False
        text = self.table.names.index(next(other for other, role in self.roles.items() if role == "text"))
        column = self.table.names.index(name)
        rows = [cells for _, cells in self.table.records[:500] if len(cells) > max(column, text)]
        found = sum(cells[column].strip().lower()[:3] in cells[text].lower() for cells in rows)
        return found >= 0.9 * len(rows)

    def _find_target(self) -> None:
        if not self._has("target") and not self.session.options.target:
            for name in self._free():
                if self._is_target(name):
                    self.roles[name] = "target"
                    return
