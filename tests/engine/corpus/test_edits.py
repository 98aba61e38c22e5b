"""Mending a corpus, naming a target, and the health summary."""

from dataclasses import replace

import numpy as np
import pytest

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus import edits
from workbench.engine.corpus.combine import concatenate, unique
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.health import health
from workbench.engine.corpus.targets import find_target, inflections
from workbench.engine.reading.read import preview, read_pasted


@pytest.fixture
def corpus():
    return Corpus.from_texts(
        ["She served tea", "a server", "Serving time", "no label"], ["a", "b", "c", None]
    )


def test_label_edits_keep_ids_texts_and_the_first_strata(corpus):
    edited = edits.relabel(edits.rename_classes(corpus, dict.fromkeys("ab", " x ")), [2, 3], "y")
    assert edited.labels == [("x",), ("x",), ("y",), ("y",)]
    assert edited.texts is corpus.texts
    assert (edited.ids, edited.strata) == (corpus.ids, ["a", "b", "c", ""])
    assert corpus.classes == ("a", "b", "c")


def test_dropping_keeps_unlabelled_documents(corpus):
    assert edits.drop_classes(corpus, ["b"]).ids == ["1", "3", "4"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda corpus: edits.rename_classes(corpus, {"z": "a"}),
        lambda corpus: edits.rename_classes(corpus, {"a": " "}),
        lambda corpus: edits.drop_classes(corpus, "abc"),
        lambda corpus: edits.name_target(corpus, "plant"),
        lambda corpus: edits.add_documents(
            edits.name_target(corpus, "serve"), Corpus.from_texts(["no such word"])
        ),
    ],
)
def test_senseless_edits_are_refused(corpus, edit):
    with pytest.raises(WorkbenchError):
        edit(corpus)


def test_naming_a_target_and_adding_to_it(corpus):
    senses = edits.name_target(corpus, "serve")
    assert (senses.kind, senses.ids, senses.targets) == ("senses", ["1", "3"], [(4, 10), (0, 7)])
    assert "2, 4" in senses.warnings[0]
    more = edits.add_documents(senses, read_pasted("A\tthey serve soup\nd\tit [[serves]] well"))
    assert (more.targets[2:], more.labels[2:]) == ([(5, 10), (3, 9)], [("a",), ("d",)])
    assert more.strata == ["a", "c", "", ""]
    assert len(set(edits.add_documents(more, Corpus.from_texts(["served"])).ids)) == 5


@pytest.mark.parametrize(
    ("word", "has", "lacks"),
    [
        ("serve.v", "serve serves served serving", "server"),
        ("bar", "bars barred barring", "bared"),
        ("fly", "flies flew flown flying", "flys"),
        ("bass", "basses", "bas"),
        ("banco, bancos", "banco bancos", "banco,"),
    ],
)
def test_inflections(word, has, lacks):
    assert set(has.split()) <= inflections(word)
    assert lacks not in inflections(word)


def test_a_target_is_a_whole_word_in_any_script():
    assert find_target("İmplant, then PLANTS", inflections("plant")) == (14, 20)
    assert find_target("un cafe\u0301 noir", {"café"}) == (3, 8)
    assert find_target("我去银行了", {"银行"}) == (2, 4)
    assert find_target("किताबें", {"किताब"}) is None
    assert find_target("anything", set()) is None


def test_concatenating_matches_numbers_and_fields_by_name(read):
    first, second = read("a.csv", "x,y,label\n1,2,a\n3,4,b\n"), read("b.csv", "y,x,label\n6,5,A\n8,7,b\n")
    both = concatenate([first, second], ["train", "test"])
    assert both.numbers.values.toarray().ravel().tolist() == list(range(1, 9))
    assert (both.classes, both.parts[1:3], len(set(both.ids))) == (("a", "b"), ["train", "test"], 4)
    assert len(set(unique(["1", "1", "1#2", "1#2", "1"]))) == 5


def findings(*arguments):
    return {finding.kind: finding for finding in health(*arguments).findings}


def test_health_lists_only_what_may_be_seen():
    corpus = Corpus.from_texts(["same", "Same ", "", "twice", "twice", "held", "held"], list("abaaaab"))
    found = findings(corpus, np.arange(6))
    assert (found["conflicts"].rows, found["duplicates"].rows, found["empty"].rows) == (
        (0, 1),
        (0, 1, 3, 4),
        (2,),
    )
    assert (found["overlap"].rows, "1 test document" in found["overlap"].message) == ((), True)
    assert health(corpus, np.arange(6)).class_counts == {"a": 5, "b": 1}
    assert "83%" in found["balance"].message
    assert findings(replace(corpus, parts=["train"] * 6 + ["test"]))["overlap"].rows == (5, 6)


def test_only_a_field_that_foretells_the_label_gives_it_away():
    rows = range(40)
    fields = {"folder": [n % 2 for n in rows], "serial": rows, "day": [n % 5 for n in rows]}
    summary = health(
        Corpus.from_texts([f"text {n}" for n in rows], ["ab"[n % 2] for n in rows], fields=fields)
    )
    assert [(finding.kind, finding.message.split()[2]) for finding in summary.findings] == [
        ("giveaway", '"folder"')
    ]


def test_two_targets_in_one_text_are_not_duplicates():
    assert "conflicts" not in findings(Corpus.from_texts(["[[bank]] the bank", "bank the [[bank]]"], "ab"))


def test_an_ambiguous_file_can_be_previewed(write):
    found = preview(
        [write("a.csv", "Title\ntext;ann;bob\nun café noir;a;x\nun thé vert;b;x\nde l'eau;a;y\n", "cp1252")]
    )
    assert (found.format, found.delimiter, found.header) == ("csv", ";", 2)
    assert "é".encode(found.encoding) == b"\xe9"
    assert (found.rows[0], found.roles["text"], found.corpus) == (["un café noir", "a", "x"], "text", None)
    assert "label_column=" in found.problem
    several = preview([write("a.txt", "__label__a __label__b one\n__label__b two")])
    assert (several.label_choices, several.rows[0]) == (("b", "a"), ["1", "a, b", "one"])
