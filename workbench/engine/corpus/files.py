"""Reading one file in whichever format it has."""

from dataclasses import replace

from workbench.engine.corpus import limits
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.readers import READERS
from workbench.engine.corpus.readers.base import Reader
from workbench.engine.corpus.source import Source, Unreadable
from workbench.engine.corpus.tables.building import table_to_corpus
from workbench.engine.corpus.tables.table import Table


def reader_for(source: Source) -> Reader:
    if len(source.head) < 10_000 and not source.head.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"):
        raise Unreadable(source.name, "it is empty", "Choose a file that holds documents.")
    if given := source.session.options.format:
        return READERS[given]
    return next(reader for reader in READERS if reader.recognises(source))


def read_file(source: Source, reader: Reader | None = None) -> Corpus:
    limits.check_file_size(source.name, source.size)
    session = source.session
    reader = reader or reader_for(source)
    session.settle(format=reader.name)
    found = reader.read(source)
    name = reader.name
    if isinstance(found, Table):
        name = "tsv" if found.delimiter == "\t" and name == "csv" else name
        found = table_to_corpus(found, session)
    return replace(found, name=source.path[-1], format=name)
