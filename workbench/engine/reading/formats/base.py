"""What a reader of one file format provides."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.source import Source
from workbench.engine.reading.table import Table


@dataclass(frozen=True)
class Reader:
    # As the option `format` takes it.
    name: str
    title: str
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Corpus | Table]
