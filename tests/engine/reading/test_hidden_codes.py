"""What a spreadsheet does not show: control codes, no-break spaces and the guards before formulas."""

import numpy as np

import workbench
from workbench.engine.reading.read import read_corpus, read_pasted
from workbench.engine.writing.tables import write_table

CLEAN = ["Win a free prize of £100 now", "see you at six", "call me when you land", "Free entry today"]


def test_hidden_codes_and_no_break_spaces_change_no_score(tmp_path):
    dirty = [
        CLEAN[0].replace(" ", "\xa0"),
        f"\x1b[1;31m{CLEAN[1]}\x1b[0m",
        f"{CLEAN[2]}\0",
        CLEAN[3].replace(" ", "\0"),
    ]
    write_table(path := tmp_path / "new.jsonl", ["text"], [[text] for text in dirty])
    corpus, model = read_corpus([path], labelled=False), workbench.train(workbench.read("sample:spam"))
    assert list(corpus.texts[1:]) == CLEAN[1:] and list(corpus.columns["text"]) == dirty
    assert "hidden codes (terminal colours or NULs) from 3 texts: 2, 3" in corpus.warnings[-1]
    assert np.array_equal(model.scores(corpus.texts), model.scores(CLEAN))


def test_a_target_word_keeps_its_place():
    corpus = read_pasted("label,text\nriver,\x1b[31mon the\x1b[0m [[bank]] today\nmoney,my [[bank]] shut\n")
    assert corpus.texts[0] == "on the bank today" and corpus.target(0) == (7, 11)


def test_a_text_keeps_its_own_apostrophe_through_an_export(tmp_path):
    texts = ["'=1+1", "=1+1", "''@home", "'-5", "'tis so", "- a list"]
    write_table(path := tmp_path / "out.csv", ["label", "text"], list(zip("ababab", texts, strict=True)))
    assert list(read_corpus([path]).texts) == texts
