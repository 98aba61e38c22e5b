"""Searches with AND, OR, NOT, brackets and "phrases". Words side by side must all be there."""

import re
from collections.abc import Callable
from itertools import groupby

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.labelling.matching import matching

_TOKEN = re.compile(r'["“”][^"“”]*["“”]?|/(?:\\.|[^/\\])+/(?![^\s)])|[()]|[^\s()"“”]+')
_OPERATORS = {"AND", "OR", "NOT"}
_MOST_TOKENS = 100
_EXAMPLE = 'as in: refund AND (late OR "not arrived") NOT card*'


def search(corpus: Corpus, rows: Rows, query: str, progress: Progress) -> Rows:
    return rows[_matches(corpus, rows, _TOKEN.findall(query), progress)]


def rule_matches(corpus: Corpus, rows: Rows, pattern: str, progress: Progress) -> Array:
    """A mask of the rows. In a rule, words side by side are one phrase, and not so many separate terms."""
    if not has_operator(pattern):
        return matching(corpus, rows, pattern, progress)
    tokens: list[str] = []
    for plain, run in groupby(
        _TOKEN.findall(pattern), lambda token: token[0] not in '()"“”/' and token not in _OPERATORS
    ):
        words = list(run)
        tokens += [" ".join(words)] if plain else words
    return _matches(corpus, rows, tokens, progress)


def has_operator(pattern: str) -> bool:
    return not _OPERATORS.isdisjoint(_TOKEN.findall(pattern))


def without_operators(pattern: str) -> str:
    """A rule from before rules had operators, with its old meaning. Matching ignores case."""
    return _TOKEN.sub(lambda token: token[0].lower() if token[0] in _OPERATORS else token[0], pattern)


def _matches(corpus: Corpus, rows: Rows, tokens: list[str], progress: Progress) -> Array:
    if len(tokens) > _MOST_TOKENS:
        raise WorkbenchError(
            f"A search may have {_MOST_TOKENS} words at most. To match more words, use the Rules tab."
        )
    parser = _Parser(tokens, lambda term: matching(corpus, rows, term, progress))
    found = parser.any_of()
    if parser.unread:
        raise WorkbenchError(f"A closing bracket has no opening bracket. Write the search {_EXAMPLE}")
    return found


class _Parser:
    """NOT binds most tightly, then AND, then OR."""

    def __init__(self, tokens: list[str], find: Callable[[str], Array]) -> None:
        self.unread, self._find = tokens[::-1], find

    def _takes(self, token: str) -> bool:
        if found := self.unread[-1:] == [token]:
            self.unread.pop()
        return found

    def any_of(self) -> Array:
        found = self._all_of()
        while self._takes("OR"):
            found = found | self._all_of()
        return found

    def _all_of(self) -> Array:
        found = self._term()
        while self._takes("AND") or (self.unread and self.unread[-1] not in ("OR", ")")):
            found = found & self._term()
        return found

    def _term(self) -> Array:
        if self._takes("NOT"):
            return np.logical_not(self._term())
        if self._takes("("):
            found = self.any_of()
            if not self._takes(")"):
                raise WorkbenchError(f"A bracket is not closed. Write the search {_EXAMPLE}")
            return found
        if not self.unread or self.unread[-1] in ("AND", "OR", ")"):
            raise WorkbenchError(f"A word is missing. Write the search {_EXAMPLE}")
        return self._find(self.unread.pop().strip('"“”'))
