"""Deciding what each column is for."""

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import Mention, Message
from workbench.engine.base.phrases import quoted
from workbench.engine.base.progress import checked
from workbench.engine.corpus.labels.columns import is_bookkeeping
from workbench.engine.reading.column_names import (
    OTHER_ANSWERS,
    UNRANKED,
    about_labelling,
    label_rank,
    names_coder,
    names_role,
    names_serial,
    names_title,
    part_named,
    text_rank,
    words_of,
)
from workbench.engine.reading.options import Ambiguous
from workbench.engine.reading.session import Session
from workbench.engine.reading.table import RawTable
from workbench.engine.reading.tables.header import unnamed
from workbench.engine.reading.tables.indicators import INDICATED, add_indicated_label
from workbench.engine.reading.tables.profile import Profile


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


def _column_named(table: RawTable, wanted: str, option: Mention) -> str:
    for name in sorted(table.names, key=lambda name: name != wanted):
        if name.casefold() == " ".join(wanted.split()).casefold():
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(table.names):
        return table.names[int(wanted) - 1]
    raise Ambiguous(
        f'{table.source_name} has no column "{wanted}".',
        "Give {option} one of {names}, or a number counted from 1.",
        option=option,
        names=quoted(table.names),
    )


class _Guess:
    def __init__(self, table: RawTable, session: Session) -> None:
        self.table, self.session = table, session
        self.roles: dict[str, str] = {}
        self.profiles = {
            name: Profile(table.records, column)
            for column, name in checked(enumerate(table.names), session.progress, every=1)
        }

    def run(self) -> None:
        self._take_given()
        given = set(self.roles)
        self._find_bookkeeping()
        if self.session.class_keys and self.session.labelled and not self._has("label"):
            self._find_codebook_labels()
        if not self._has("text") and not self._declared_numeric():
            self._find_text()
        if not self._has("label"):
            self._find_label()
        self._find_target()
        sentence = [
            f'the {role} is in "{name}"'
            for role in ("text", "label", "target", "group", "part")
            for name in self.table.names
            if self.roles.get(name) == role and name not in given
        ]
        if not self._has("text"):
            self.session.assume("No column holds text, so the other columns are learnt from.")
        if sentence:
            self.session.assume(f"T{'; '.join(sentence)[1:]}.")

    def _has(self, role: str) -> bool:
        return role in self.roles.values()

    def _free(self) -> list[str]:
        return [name for name in self.table.names if name not in self.roles]

    def _declared_numeric(self) -> bool:
        like = self.session.like
        return self.table.numbers is not None or (like is not None and not like.has_text)

    def _take_given(self) -> None:
        table, options, like = self.table, self.session.options, self.session.like
        self.roles = {name: role for name, role in options.roles.items() if name in table.names}
        for role in ("text", "label", "group", "target"):
            option = Mention(f"{role}_column")
            given, named = getattr(options, option.option), {}
            for wanted in () if given is None else given if isinstance(given, tuple) else (given,):
                try:
                    name = _column_named(table, str(wanted), option)
                except Ambiguous:
                    if self.session.labelled or role == "text":
                        raise
                    continue
                if name not in options.roles and name in self.roles:
                    raise WorkbenchError(
                        f'"{name}" in {table.source_name} cannot be both '
                        f"the {self.roles[name]} and the {role}.",
                        "Give {option} another column.",
                        option=option,
                    )
                named[name] = role
            if named:
                self.roles = {other: its for other, its in self.roles.items() if its != role} | named
        inherited = like.roles if like and table.has_header else {}
        for declared in (inherited, table.roles):
            taken = set(self.roles.values()) - {"field", "ignored"}
            self.roles = {
                name: role for name, role in declared.items() if name in table.names and role not in taken
            } | self.roles
        for role in ("label", "group", "target", "id", "part"):
            columns = [name for name, its in self.roles.items() if its == role]
            if len(columns) > 1:
                raise Ambiguous(f"{table.source_name}: only one of {quoted(columns)} can be the {role}.")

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
                        f'"{name}" holds text too, but is only a field.', "To use it, {give text_column}."
                    )
                )

    def _is_title(self, name: str, body: str) -> bool:
        """By its name; or with no header, as short prose just before the body."""
        own, names = self.profiles[name], self.table.names
        if name == body or own.repeats or own.words < 2 or names_title(body):
            return False
        before = names.index(name) + 1 == names.index(body) and own.words < self.profiles[body].words / 2
        return names_title(name) if self.table.has_header else before and own.words >= 3 and len(names) > 2

    def _take_indicators(self, names: list[str]) -> bool:
        if columns := add_indicated_label(self.table, names):
            self.roles |= dict.fromkeys(columns, "ignored") | {INDICATED: "label"}
            self.session.assume(f"The label is whichever of {quoted(columns)} holds a 1.")
        return bool(columns)

    def _without_decoys(self, names: list[str]) -> list[str]:
        """Less a labelling tool's bookkeeping, and its few gold answers beside a full column."""
        fullest = max((len(self.profiles[name].cells) for name in names), default=0)

        def is_decoy(name: str) -> bool:
            own, words = self.profiles[name], words_of(name)
            serial = words[-1:] == ("id",) and not own.repeats and len(own.cells) > 5
            return serial or about_labelling(name) or ("gold" in words and 4 * len(own.cells) < fullest)

        return [name for name in names if not is_decoy(name)]

    def _find_label(self) -> None:
        like = self.session.like
        if like and INDICATED in like.roles:
            ignored = [name for name in self.table.names if like.roles.get(name) == "ignored"]
            if self._take_indicators(ignored):
                return
        profiles, free, labelled = self.profiles, self._free(), self.session.labelled
        small = len(self.table.records) < 20
        possible = [
            name for name in free
            if profiles[name].repeats or profiles[name].lists
            or (label_rank(name) < 4 and not profiles[name].measures)
            or (small and profiles[name].cells and profiles[name].words <= 4 and not profiles[name].moments)
        ]  # fmt: skip
        possible = self._without_decoys(possible)
        choices = self._likeliest([name for name in possible if len(profiles[name].counts) > 1] or possible)
        exact = [name for name in possible if label_rank(name) == 0]
        choices = exact or choices
        if not labelled:
            # A column that is not surely the label may be one that the model needs.
            sure = len(choices) == 1 and (
                label_rank(choices[0]) < 4 or (not self.table.has_header and not profiles[choices[0]].numeric)
            )
            choices = choices if sure else []
        elif not choices:
            raise NoLabels(
                f"{self.table.source_name} has no column of labels among {quoted(self.table.names)}.",
                "Add one, {name it with label_column}, or check {delimiter}.",
            )
        coders = [
            name for name in free if names_coder(name) and profiles[name].repeats and not names_serial(name)
        ]
        if labelled and len(coders) > 1 and not set(exact) - set(coders):
            self.roles[coders[0]] = "label"
            self.session.assume(
                f"{quoted(coders)} are coders, and the labels are the first's. Data > Coders compares them."
            )
            return
        several = len(choices) > 1 and not self._say_the_same(choices)
        if several and self._has("text") and self._take_indicators(choices):
            return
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
