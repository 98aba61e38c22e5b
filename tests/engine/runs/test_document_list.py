from dataclasses import replace

import pytest

from workbench.engine.base.errors import Cancelled
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.runs.document_list import search

TEXTS = ["Cafe\u0301 au lait", "STRASSE 5 (a+b)", "served\n  as mayor", "as served", "€12"]


@pytest.mark.parametrize(
    ("phrase", "rows"),
    [
        ("CAFÉ", [0]),
        ("straße", [1]),
        ("(a+b", [1]),
        (" served as ", [2]),
        ("2", [1, 4]),
        ("ann", [3]),
        (".*", []),
    ],
)
def test_search_ignores_case_composition_and_spacing_and_reads_fields_and_ids(phrase, rows):
    corpus = Corpus.from_texts(TEXTS, fields={"author": ["", "", "", "Ann", ""]})
    assert search(corpus, phrase, Progress()).nonzero()[0].tolist() == rows


def test_among_tokens_a_word_finds_the_token_and_a_phrase_the_sentence():
    corpus = replace(Corpus.from_texts(["[[New]] York", "New [[York]]"]), token_labelling=True)
    assert search(corpus, "york", Progress()).tolist() == [False, True]
    assert search(corpus, "new york", Progress()).tolist() == [True, True]


def test_search_can_be_cancelled():
    (progress := Progress()).cancel()
    with pytest.raises(Cancelled):
        search(Corpus.from_texts(TEXTS), "a", progress)
