"""Searches with AND, OR, NOT, brackets and "phrases". Words side by side must all be there."""

import re
from collections.abc import Callable

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.labelling.matching import matching

_TOKEN = re.compile(r'["“”][^"“”]*["“”]?|/(?:\\.|[^/\\])+/(?![^\s)])|[()]|[^\s()"“”]+')
_MOST_TOKENS = 100
_EXAMPLE = 'as in: refund AND (late OR "not arrived") NOT card*'


def search(corpus: Corpus, rows: Rows, query: str, progress: Progress) -> Rows:
    tokens = _TOKEN.findall(query)
    if len(tokens) > _MOST_TOKENS:
        raise WorkbenchError(f"A search may have {_MOST_TOKENS} words at most. Use rules for more.")
    parser = _Parser(tokens, lambda term: matching(corpus, rows, term, progress))
    found = parser.any_of()
    if parser.unread:
        raise WorkbenchError(f"A bracket is closed that was not opened. Search {_EXAMPLE}")
    return rows[found]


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
                raise WorkbenchError(f"A bracket is not closed. Search {_EXAMPLE}")
            return found
        if not self.unread or self.unread[-1] in ("AND", "OR", ")"):
            raise WorkbenchError(f"A word is missing. Search {_EXAMPLE}")
        return self._find(self.unread.pop().strip('"“”'))
