"""The codebook: what each class is meant to hold, in the user's own words."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from workbench.engine.corpus.labels.classes import NONE, spelling_key


@dataclass(frozen=True)
class Definition:
    """One class. Its examples are learnt from, but they are no texts of the corpus and are never scored."""

    name: str
    description: str = ""
    examples: tuple[str, ...] = ()
    # In a corpus of several target words, the word of which this is a sense.
    word: str = ""

    @property
    def name_in_words(self) -> str:
        """Such as "card arrival" for card_arrival or cardArrival."""
        spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=\w)[.%:/](?=\w)|_", " ", self.name)
        return " ".join(spaced.split()) or self.name

    def joined(self, other: "Definition") -> "Definition":
        """For two classes that are merged into this one."""
        description = "; ".join(dict.fromkeys(filter(None, (self.description, other.description))))
        examples = tuple(dict.fromkeys(self.examples + other.examples))
        return Definition(self.name, description, examples, self.word or other.word)


@dataclass(frozen=True)
class Codebook:
    """Definitions in the order in which the user gave them. It never changes: an edit makes a new one.

    A class of the codebook is a class of its corpus, even while no text has that label.
    """

    definitions: tuple[Definition, ...] = ()

    def __iter__(self) -> Iterator[Definition]:
        return iter(self.definitions)

    def __len__(self) -> int:
        return len(self.definitions)

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Definition:
        """A class that the codebook lacks has a name and nothing more."""
        return self._by_name.get(name) or Definition(name)

    @cached_property
    def _by_name(self) -> dict[str, Definition]:
        return {each.name: each for each in self}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._by_name)

    @property
    def described(self) -> tuple[Definition, ...]:
        """The classes that have more than a name, which are those worth printing."""
        return tuple(each for each in self if each.description or each.examples)

    def of_classes(self, names: Iterable[str]) -> "Codebook":
        """Exactly these classes: first those that it has, in its own order."""
        wanted = dict.fromkeys(name for name in names if name != NONE)
        return Codebook(tuple(self[name] for name in dict.fromkeys((*self.names, *wanted)) if name in wanted))

    def with_definitions(self, given: Iterable[Definition]) -> "Codebook":
        """Each takes the place of the one that has its name, or else goes at the end."""
        return Codebook(tuple((self._by_name | {each.name: each for each in given}).values()))

    def merged(self, other: "Codebook", classes: Iterable[str] = ()) -> "Codebook":
        """With another's classes, spelt as here or in `classes`. What the other leaves blank is kept."""
        spelling = {spelling_key(name): name for name in (*classes, *self.names)}

        def updated(new: Definition) -> Definition:
            old = self[spelling.get(spelling_key(new.name), new.name)]
            return replace(old, **{key: value for key, value in vars(new).items() if value and key != "name"})

        return self.with_definitions(map(updated, other))

    def renamed(self, names: Mapping[str, str]) -> "Codebook":
        """Classes that get the same name are merged, and one that is renamed to "" is dropped."""
        found: dict[str, Definition] = {}
        for each in self:
            if new := names.get(each.name, each.name):
                found[new] = found.get(new, Definition(new)).joined(each)
        return Codebook(tuple(found.values()))

    def to_json(self) -> list[dict[str, Any]]:
        return [asdict(each) for each in self]

    @classmethod
    def from_json(cls, saved: Any) -> "Codebook":
        """Raises ValueError, LookupError or TypeError on damage."""
        return cls().with_definitions(
            Definition(
                str(each["name"]),
                str(each["description"]),
                tuple(map(str, each["examples"])),
                str(each["word"]),
            )
            for each in saved
        )


NO_CODEBOOK = Codebook()
