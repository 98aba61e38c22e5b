"""Trying each layout of tagged tokens on a table."""

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.from_python import EMPTY_LIST
from workbench.engine.reading.session import Session
from workbench.engine.reading.table import RawTable
from workbench.engine.reading.tables.tagged.in_lists import in_lists
from workbench.engine.reading.tables.tagged.in_rows import in_rows
from workbench.engine.reading.tables.tagged.token_table import TokenTable
from workbench.engine.reading.tables.tagged.with_spans import with_spans
from workbench.engine.reading.tokens.sentences import token_corpus

_MOST_COLUMNS = 60


def tagged_tokens(table: RawTable, session: Session) -> Corpus | None:
    """The table as a corpus of tokens, with its roles set. None if its labels belong to whole texts."""
    like = session.like
    of_texts = like and not like.has_sequences and set(like.classes) - {EMPTY_LIST}
    if of_texts or len(table.names) > _MOST_COLUMNS:
        return None
    look = TokenTable(table, session)
    sentences = with_spans(look) or in_lists(look) or in_rows(look)
    return None if sentences is None else token_corpus(sentences, session.progress)
