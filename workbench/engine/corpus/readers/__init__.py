"""The readers of single files. The first that recognises a file reads it."""

from workbench.engine.corpus.readers.base import Reader
from workbench.engine.corpus.readers.conll import CONLL
from workbench.engine.corpus.readers.delimited import CSV, TSV
from workbench.engine.corpus.readers.lines import FASTTEXT, LABELLED_LINES, PLAIN_LINES
from workbench.engine.corpus.readers.mail import MAIL
from workbench.engine.corpus.readers.senseval import SENSEVAL
from workbench.engine.registry import Registry

READERS: Registry[Reader] = Registry(
    "format",
    [MAIL, SENSEVAL, FASTTEXT, CONLL, CSV, TSV, LABELLED_LINES, PLAIN_LINES],
)
