"""The readers of single files. The first that recognises a file reads it."""

from workbench.engine.base.registry import Registry
from workbench.engine.reading.formats.all_words import ALL_WORDS
from workbench.engine.reading.formats.arff import ARFF
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.formats.chat import CHAT
from workbench.engine.reading.formats.conll import CONLL
from workbench.engine.reading.formats.delimited import CSV, TSV
from workbench.engine.reading.formats.inline_tags import INLINE_TAGS
from workbench.engine.reading.formats.json_records import JSON, JSON_LINES
from workbench.engine.reading.formats.lines import FASTTEXT, LABELLED_LINES, PLAIN_LINES
from workbench.engine.reading.formats.mail import MAIL
from workbench.engine.reading.formats.orange import ORANGE
from workbench.engine.reading.formats.parquet import PARQUET
from workbench.engine.reading.formats.rasa import RASA
from workbench.engine.reading.formats.ris import RIS
from workbench.engine.reading.formats.senseval import SENSEVAL
from workbench.engine.reading.formats.spreadsheet import SPREADSHEET
from workbench.engine.reading.formats.svmlight import SVMLIGHT

READERS: Registry[Reader] = Registry(
    "format",
    [
        PARQUET,
        SPREADSHEET,
        MAIL,
        JSON_LINES,
        JSON,
        ARFF,
        SENSEVAL,
        ALL_WORDS,
        RIS,
        RASA,
        ORANGE,
        CHAT,
        FASTTEXT,
        SVMLIGHT,
        INLINE_TAGS,
        CONLL,
        CSV,
        TSV,
        LABELLED_LINES,
        PLAIN_LINES,
    ],
)
