"""The same labels, however a sheet writes several for one text."""

import csv
import io
import json
import random

import pytest

from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.reading.read import Ambiguous
from workbench.engine.reading.tables.label_cells import labels_in

CLASSES = ["food", "price", "staff"]
OWN = [[0], [1], [2], [0, 1], [2, 0], [1], [1, 2], [0], [2], [0, 1, 2], [0], [2]]
TEXTS = [f"what guest {chr(97 + at)} told us on leaving" for at in range(len(OWN))]


def sheet(header, make, second=()):
    csv.writer(text := io.StringIO()).writerows(
        [
            ["id", "comment", *header],
            *second,
            *([100 + at, TEXTS[at], *make(own)] for at, own in enumerate(OWN)),
        ]
    )
    return text.getvalue()


def label_sets(corpus):
    assert list(corpus.texts) == TEXTS and corpus.multi_label
    return list(map(set, corpus.labels))


def expected(names=CLASSES):
    return [{names[at] for at in own} for own in OWN]


def ticks(yes, no):
    return lambda own: [yes if at in own else no for at in range(3)]


def codes(own):
    return [*(CLASSES[at] for at in own), "", ""][:3]


def by_name(own):
    return [name if at in own else "" for at, name in enumerate(CLASSES)]


@pytest.mark.parametrize(
    "joint", [",", ", ", "; ", "|", "\n", " ", "/", " / ", " + ", " & ", " and ", "#", "、"]
)
def test_any_separator(read, joint):
    content = sheet(["topic"], lambda own: [joint.join(CLASSES[at] for at in own)])
    assert label_sets(read("a.csv", content)) == expected()
    assert len(read("a.csv", content, multi_label="whole").classes) == 7


@pytest.mark.parametrize("form", ["{}", "{};"])
@pytest.mark.parametrize("joint", [", ", "; ", "|"])
def test_a_name_may_hold_the_separator(read, joint, form):
    names = ["Food, drink", "Price and value", "Staff, hosts, cooks"]
    content = sheet(["topic"], lambda own: [form.format(joint.join(names[at] for at in own))])
    assert label_sets(read("a.csv", content)) == expected(names)


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["Food, drink; Price", "Price"], ("Food, drink", "Price")),
        (["Food, drink; Price", "Staff; Price"], ("Food, drink", "Price")),
        (["Food, drink, Price", "Price, Staff", "Price", "Staff"], ("Food, drink", "Price")),
        (["a, rare", "a, b", "a", "b"], ("a", "rare")),
        (["a, b", "b, c", "c, a"], ("a", "b")),
        (["c#, java", "java", "c#", "c"], ("c#", "java")),
        (["<a><b>", "<a>"], ("a", "b")),
        (["#a #b", "#a", "#b", "#b #a"], ("#a", "#b")),
    ],
)
def test_labels_that_never_stand_alone(cells, labels):
    assert labels_in(cells)[0] == labels


@pytest.mark.parametrize(
    "cells",
    [
        ["very negative", "negative", "positive", "very positive"],
        ["Yes, often", "Yes, seldom", "Yes", "No"],
        ["Arts, good", "Arts, bad", "Sport, good", "Sport, bad"],
        ["card payment", "card", "payment", "lost card", "top up", "cash machine"],
        ["N/A", "A", "B", "C#", "C++"],
        ["Other; please specify", "Food", "Price"],
        ["Science & Technology", "Science", "Arts and crafts"],
        ["1", "2", "2,5", "5"],
        ["[deleted]", "kept"],
    ],
)
def test_names_that_only_look_joined_stay_whole(cells):
    assert labels_in(cells) == [(cell,) for cell in cells]


def test_a_test_file_is_divided_as_its_training_file_was(read):
    train = read("a.csv", sheet(["topic"], lambda own: [" ".join(CLASSES[at] for at in own)]))
    test = read("b.csv", "comment,topic\nall of it was poor,staff food\n", like=train)
    assert test.labels == [("staff", "food")]


@pytest.mark.parametrize(
    "form",
    [repr, lambda v: repr(v).replace(",", ""), lambda v: repr(list(map(float, v))), lambda v: repr(tuple(v)),
     lambda v: " ".join(map(str, v)), lambda v: json.dumps(list(map(bool, v)))],
)  # fmt: skip
def test_vectors_of_zeros_and_ones(read, form):
    assert label_sets(read("a.csv", sheet(["label"], lambda own: [form(ticks(1, 0)(own))]))) == expected(
        "012"
    )


def test_a_one_hot_vector_is_one_label_and_a_list_of_numbers_is_no_vector():
    assert labels_in(["[0, 1]", "[1, 0]", "[0, 0]"]) == [("1",), ("0",), (NONE,)]
    assert labels_in(["[0, 1]", "[1]"]) == [("0", "1"), ("1",)]


@pytest.mark.parametrize(
    "form",
    [
        lambda names: json.dumps({"choices": names}),
        lambda names: json.dumps([{"taxonomy": [["All", name] for name in names]}]),
        lambda names: json.dumps([{"label": name, "score": 0.9} for name in names]),
        lambda names: json.dumps({name: name in names for name in CLASSES}),
        lambda names: repr({name: float(name in names) for name in CLASSES}),
        lambda names: repr([{"id": 4, "name": name} for name in names]),
    ],
)
def test_json_in_a_cell(read, form):
    assert (
        label_sets(read("a.csv", sheet(["topic"], lambda own: [form([CLASSES[at] for at in own])])))
        == expected()
    )


@pytest.mark.parametrize(
    "header",
    [
        ["Code 1", "Code 2", "Code 3"],
        ["label", "label2", "label3"],
        ["Theme A", "Theme B", "Theme C"],
        ["Primary topic", "Secondary topic", "Other topics"],
        ["Kode_1", "Kode_2", "Kode_3"],
        ["Category", "Category", "Category"],
    ],
)
def test_a_first_code_and_further_ones(read, header):
    train = read("a.csv", sheet(header, codes))
    assert label_sets(train) == expected() and not train.fields
    assert label_sets(read("b.csv", sheet(header, codes), like=train)) == expected()


def test_two_coders_are_not_taken_for_two_codes(read):
    content = sheet(["label_1", "label_2"], lambda own: [CLASSES[own[0]], CLASSES[own[-1]]])
    with pytest.raises(Ambiguous, match="label_column"):
        read("a.csv", content)


@pytest.mark.parametrize(
    ("yes", "no"),
    [("1", "0"), ("1", ""), ("x", ""), ("TRUE", "FALSE"), ("Yes", "No"), ("Checked", "Unchecked"), ("✓", ""),
     ("Selected", "Not selected"), ("Ja", "Nein"), ("seen", ""), ("kyllä", "ei"), ("said", "not said")],
)  # fmt: skip
@pytest.mark.parametrize("form", ["{}", "About [{}]", "Topic (choice={})", "label_{}"])
def test_ticks_in_any_words(read, yes, no, form):
    corpus = read("a.csv", sheet([form.format(name) for name in CLASSES], ticks(yes, no)))
    assert label_sets(corpus) == expected() and not corpus.fields


@pytest.mark.parametrize("header", [CLASSES, ["Q2_1", "Q2_2", "Q2_3"]])
def test_ticks_that_are_the_options_names(read, header):
    assert label_sets(read("a.csv", sheet(header, by_name))) == expected()


def test_a_tick_in_another_spelling_does_not_make_the_header_a_document(read):
    content = sheet(CLASSES, by_name).replace("leaving,food,", "leaving,Food ,", 1)
    assert label_sets(read("a.csv", content)) == expected()


def test_a_surveys_options_stand_in_a_second_header(read):
    content = sheet(["What was it about?", "", ""], by_name, [["", "Open-Ended Response", *CLASSES]])
    assert label_sets(read("a.csv", content)) == expected()


def test_flags_beside_a_named_label_stay_fields(read):
    corpus = read(
        "a.csv", sheet(["a", "b", "c", "sentiment"], lambda own: [*ticks(1, 0)(own), "pn"[len(own) % 2]])
    )
    assert corpus.classes == ("n", "p")


@pytest.mark.parametrize("joint", [", ", " ", "|", "#"])
def test_many_tags_of_which_most_are_rare(read, joint):
    draw, names = random.Random(0), [f"tag-{a}{b}" for a in "abcdefghij" for b in "klmnopqrst"]
    weights = [1 / rank for rank in range(1, 101)]
    own = [tuple(dict.fromkeys(draw.choices(names, weights, k=draw.randint(1, 4)))) for _ in range(300)]
    rows = "".join(f'question {at} of some cook,"{joint.join(tags)}"\n' for at, tags in enumerate(own))
    assert read("a.csv", "title,tags\n" + rows).labels == own
