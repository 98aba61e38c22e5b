"""The user's own word lists."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import option
from workbench.engine.features.templates.counting import CountingTemplate, Occurrences
from workbench.engine.features.templates.words import token_types
from workbench.engine.features.text.source import Source
from workbench.engine.features.text.strings import Strings
from workbench.engine.features.text.tokeniser import normalise, tokenise


@dataclass(frozen=True)
class Lexicon(CountingTemplate):
    name = "lexicon"
    title = "Your word lists"
    help = "How many of the text's words and phrases are in each of your own lists."
    example = "lexicon:food"
    follows_wording = False

    lists: tuple[str, ...] = option(
        (),
        "Write one list on each line: a name, a colon, and then its words. A final * stands for any "
        "ending. Example: food: soup, ice cream, bak*",
        label="Your lists",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for line in self.lists:
            name, colon, entries = line.partition(":")
            if not (name.strip() and colon and entries.strip(" ,*")):
                raise WorkbenchError(
                    f'Write the list "{line:.60}" as NAME: ENTRY, ENTRY, such as food: soup, rice.'
                )

    @functools.lru_cache(maxsize=8)  # noqa: B019
    def _entries(self, version: int) -> dict[str, list[tuple[str, list[str]]]]:
        """By first word, the list's name and the words of each entry. A prefix keeps its star."""
        entries: dict[str, list[tuple[str, list[str]]]] = {}
        for line in self.lists:
            name, _, listed = line.partition(":")
            written = [
                entry.strip() for entry in normalise(listed, True, version).replace("，", ",").split(",")
            ]
            tokens, bounds, _ = tokenise([entry.removesuffix("*") for entry in written], version)
            spelt = tokens.tolist()
            for entry, start, end in zip(written, bounds.tolist(), bounds[1:].tolist(), strict=False):
                if words := spelt[start:end]:
                    words[-1] += "*" if entry.endswith("*") else ""
                    entries.setdefault(words[0], []).append((name.strip(), words))
        return entries

    def _matches(self, words: list[str], version: int) -> Iterator[tuple[str, int, int]]:
        """Each list's name, once for each word at which one of its entries starts."""
        entries = self._entries(version)
        candidates: dict[str, list[tuple[str, list[str]]]] = {}
        for start, word in enumerate(words):
            if word not in candidates:
                keys = [word, *(word[:length] + "*" for length in range(1, min(len(word), 40) + 1))]
                candidates[word] = [entry for key in keys for entry in entries.get(key, ())]
            if candidates[word]:
                found = {
                    name: start + len(entry)
                    for name, entry in candidates[word]
                    if _same(entry, words[start : start + len(entry)])
                }
                yield from ((name, start, end) for name, end in found.items())

    def occurrences(self, source: Source, rows: slice) -> Occurrences:
        types, bounds = token_types(source, rows)
        wording = source.wording.plain()
        forms = source.respelt(wording, wording.apply)
        distinct, indices = np.unique(forms.ids[types], return_inverse=True)
        words = np.array(forms.vocabulary.strings[distinct].tolist(), dtype=object)[indices]
        # An empty word between documents stops a phrase running on.
        gapped = bounds + np.arange(len(bounds))
        matches = list(self._matches(np.insert(words, bounds[1:], "").tolist(), wording.tokeniser))
        starts, ends = (np.array([match[index] for match in matches], dtype=np.int64) for index in (1, 2))
        names = Strings.of([name for name, _, _ in matches])
        return Occurrences(names, starts.searchsorted(gapped), lambda: (starts, ends))


def _same(entry: list[str], words: list[str]) -> bool:
    if len(entry) != len(words) or entry[:-1] != words[:-1]:
        return False
    return entry[-1] == words[-1] or (entry[-1][1:].endswith("*") and words[-1].startswith(entry[-1][:-1]))
