"""The readers of single files. The first that recognises a file reads it."""

from workbench.engine.corpus.readers.arff import ARFF
from workbench.engine.corpus.readers.base import Reader
from workbench.engine.corpus.readers.conll import CONLL
from workbench.engine.corpus.readers.delimited import CSV, TSV
from workbench.engine.corpus.readers.json_records import JSON, JSON_LINES
from workbench.engine.corpus.readers.lines import FASTTEXT, LABELLED_LINES, PLAIN_LINES
from workbench.engine.corpus.readers.mail import MAIL
from workbench.engine.corpus.readers.orange import ORANGE
from workbench.engine.corpus.readers.senseval import SENSEVAL
from workbench.engine.corpus.readers.spreadsheet import SPREADSHEET
from workbench.engine.corpus.readers.svmlight import SVMLIGHT
from workbench.engine.registry import Registry

READERS: Registry[Reader] = Registry(
    "format",
    [
        SPREADSHEET,
        MAIL,
        JSON_LINES,
        JSON,
        ARFF,
        SENSEVAL,
        ORANGE,
        FASTTEXT,
        SVMLIGHT,
        CONLL,
        CSV,
        TSV,
        LABELLED_LINES,
        PLAIN_LINES,
    ],
)
