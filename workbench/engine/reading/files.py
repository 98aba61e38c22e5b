"""Reading one file in whichever format it has."""

import re
from codecs import BOM_UTF8
from dataclasses import replace

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading import limits
from workbench.engine.reading.formats import READERS
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.source import NoRows, SourceFile, Unreadable
from workbench.engine.reading.table import RawTable
from workbench.engine.reading.tables.building import table_to_corpus
from workbench.engine.writing.exports import LESSON_SUFFIX

# Files that hold a whole corpus, and are never one document.
TABLE_SUFFIXES = frozenset(
    [
        ".csv",
        ".tsv",
        ".tab",
        ".xlsx",
        ".xls",
        ".ods",
        ".json",
        ".jsonl",
        ".ndjson",
        ".parquet",
        ".arrow",
        ".ris",
        ".arff",
        ".conll",
        ".conllu",
        ".wsd",
    ]
)
# Formats whose answers may be in a key, and of which any one of several is right.
SENSE_FORMATS = ("senseval", "all-words")
_NOT_CORPORA = {
    rb"\s*<(\?xml|!doctype|html|table)": "it is HTML, or XML that is not Senseval",
    rb"\{\\rtf": "it is rich text",
    rb"#FORMAT=WebAnno": "it is WebAnno's own TSV",
    rb"version \S+git-lfs": "it is a Git LFS pointer, which stands in for the data",
}
_LESSON_MARKS = (rb"(?m)^\[(corpus|points)\]", rb"(?m)^(\[\[steps\]\]|steps = \[)")


def reader_for(source: SourceFile) -> Reader:
    if len(source.head) < 10_000 and not source.head.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"):
        raise NoRows(source.name, "it is empty", "Choose a file that holds documents.")
    if (given := source.session.options.format) and given in READERS:
        return READERS[given]
    if source.suffix == LESSON_SUFFIX or all(re.search(mark, source.head) for mark in _LESSON_MARKS):
        raise Unreadable(source.name, "it is a lesson", "Open it alone, under a name that ends in .wblesson.")
    if source.suffix == ".spacy":
        raise Unreadable(source.name, "it is spaCy's binary format", "Save each Doc.to_json() as a line.")
    for start, reason in _NOT_CORPORA.items():
        if (
            re.match(start, source.head.removeprefix(BOM_UTF8), re.IGNORECASE)
            and b"<instance" not in source.head
        ):
            raise Unreadable(source.name, reason, "Save the corpus as CSV, a spreadsheet, JSON or CoNLL.")
    return next(reader for reader in READERS if reader.recognises(source))


def read_file(source: SourceFile, reader: Reader | None = None) -> Corpus:
    limits.check_file_size(source.name, source.size)
    session = source.session
    if source.joined:
        return source.joined()
    reader = reader or reader_for(source)
    session.settle(format=reader.name)
    found = reader.read(source)
    name = reader.name
    if isinstance(found, RawTable):
        name = "tsv" if found.delimiter == "\t" and name == "csv" else name
        rows, found = found.records, table_to_corpus(found, session)
        # Freeing a great many rows in one step would stop every thread.
        while rows:
            del rows[-2000:]
            session.progress.check()
    return replace(found, name=source.path[-1], format=name)
