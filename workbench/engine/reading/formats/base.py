"""What a reader of one file format provides."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.source import SourceFile
from workbench.engine.reading.table import RawTable


@dataclass(frozen=True)
class Reader:
    # As the option `format` takes it.
    name: str
    title: str
    recognises: Callable[[SourceFile], bool]
    read: Callable[[SourceFile], Corpus | RawTable]
