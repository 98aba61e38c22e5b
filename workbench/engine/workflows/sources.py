"""What a command was asked to read."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.read import ReadOptions
from workbench.engine.workflows.project_corpus import open_corpus
from workbench.engine.writing.exports import Destination
from workbench.engine.writing.inputs import note_input


@dataclass(frozen=True)
class Sources:
    """A corpus, its reading options and any test corpus, as they were named."""

    paths: tuple[str, ...]
    options: ReadOptions
    test: str | None = None
    # Is told what the reading assumed.
    tell: Callable[[Iterable[str]], object] = lambda _: None
    codebook: str | None = None

    def check(self, out: Destination | None) -> None:
        """Refuse a destination that is named here, or that has been read."""
        for path in filter(None, [*self.paths, self.test, self.options.key, self.codebook]):
            note_input(os.path.expanduser(path))
        if out:
            out.check()

    def read(
        self,
        progress: Progress,
        out: Destination | None = None,
        *,
        ready: Corpus | None = None,
        may_lack_labels: bool = False,
    ) -> tuple[Corpus, Corpus | None]:
        """The corpus, unless it is `ready`, and the test corpus.

        `out` is checked before, and again once a folder's files and a project's sources are known.
        """
        self.check(out)
        if ready is not None:
            corpus = ready
        elif self.codebook:
            from workbench.engine.reading.codebooks import read_codebook
            from workbench.engine.workflows.codebooks import described

            codebook = read_codebook(self.codebook, progress)
            corpus = open_corpus(
                self.paths, self.options, progress, may_lack_labels=True, classes=codebook.names
            )
            corpus = described(corpus, codebook)
        else:
            corpus = open_corpus(self.paths, self.options, progress, may_lack_labels=may_lack_labels)
        test = None if self.test is None else open_corpus([self.test], self.options, progress, like=corpus)
        self.check(out)
        self.tell(dict.fromkeys([*corpus.assumptions, *(test.assumptions if test else ())]))
        return corpus, test
