"""Leaving out the features that the user has banned, by name or by a word that they hold."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.engine.base.arrays import Array
from workbench.engine.features.settings import FeatureOptions
from workbench.engine.features.templates.base import Template
from workbench.engine.features.text.strings import Strings, Vocabulary
from workbench.engine.features.text.tokeniser import tokenise


@dataclass
class Bans:
    options: FeatureOptions
    _used: set[str] = field(default_factory=set)

    @property
    def idle(self) -> list[str]:
        """Those that have matched nothing so far."""
        return [ban for ban in map(str.strip, self.options.banned) if ban not in self._used]

    def allows(self, template: Template, kind: str, vocabulary: Vocabulary, features: Array) -> Array:
        """For each of some features in a vocabulary, whether it stays."""
        allowed, names = np.ones(len(features), dtype=bool), None
        for ban in map(str.strip, self.options.banned):
            if ban.startswith(f"{kind}:"):
                hit = features == vocabulary.find(Strings.of([ban[len(kind) + 1 :]]))[0]
            elif self.options.ban_words and ":" not in ban and (words := self._spelt(ban, template)):
                names = names or vocabulary.strings[features].tolist()
                hit = _holding(names, words)
            else:
                continue
            if hit.any():
                self._used.add(ban)
                allowed &= ~hit
        return allowed

    def _spelt(self, ban: str, template: Template) -> list[str]:
        wording = template.spelling(self.options.wording)
        wording = replace(wording, lower=True, drop_stop_words=False, drop_punctuation=False)
        return wording.apply(tokenise([ban], wording.tokeniser)[0].lines()).split()


def _holding(names: list[str], words: list[str]) -> Array:
    # "_" is an edge: it stands for a space in pieces of words, and for the target in collocations.
    edges = (r"(?<![^\W_])" * words[0][0].isalnum(), r"(?![^\W_])" * words[-1][-1].isalnum())
    holds = re.compile("[ _]?".join(map(re.escape, words)).join(edges)).search
    return np.array(
        [words[0] in name and holds(name) is not None for name in map(str.lower, names)], dtype=bool
    )
