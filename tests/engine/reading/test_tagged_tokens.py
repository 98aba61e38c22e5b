"""The same tagged sentences in every layout, and as the spans of labelling tools."""

import csv
import io
import json
import random
from itertools import accumulate

import pytest
from arro3.core import Array, DataType, Table, list_array
from arro3.io import write_parquet

from workbench.engine.corpus.labels import origins
from workbench.engine.features.of_document import word_spans
from workbench.engine.reading.read import Ambiguous, read_corpus, stream_corpus
from workbench.engine.reading.tokens.spans import cut_tokens

SENTENCES = [
    [tuple(token.split("/")) for token in line.split()]
    for line in (
        "Ada/B-PER Byron/I-PER wrote/O to/O Paris/B-LOC ./O",
        "We/O met/O Bo/B-PER ,/O then/O left/O New/B-LOC York/I-LOC ./O",
        "#/O 1/O is/O Cleo/B-PER !/O",
        "Rain/O fell/O all/O day/O ./O",
        "Dan/B-PER likes/O Oslo/B-LOC and/O Rome/B-LOC today/O ./O",
    )
]
WORDS, TAGS = ([[token[at] for token in sentence] for sentence in SENTENCES] for at in (0, 1))
NAMES = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]


def sentences(corpus):
    found = {}
    for row, group in enumerate(corpus.groups):
        found.setdefault(group, []).append(
            (corpus.texts[row][slice(*corpus.targets[row])], corpus.written(row))
        )
    return list(found.values())


def columns(form, before="", after="\n"):
    return "".join(
        before.format(s=s, text=" ".join(WORDS[s - 1]))
        + "".join(
            form.format(w=w, t=t, n=n, s=s, at=7 * n + 60 * s, pos="NVD"[len(w) % 3], who="ann" * (t != "O"))
            + "\n"
            for n, (w, t) in enumerate(sentence, 1)
        )
        + after
        for s, sentence in enumerate(SENTENCES, 1)
    )


def table(header, rows):
    csv.writer(text := io.StringIO()).writerows([header, *rows] if header else rows)
    return text.getvalue()


def token_rows(header, make):
    return table(
        header, [make(s, n, w, t) for s, own in enumerate(SENTENCES) for n, (w, t) in enumerate(own)]
    )


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def lists(write):
    return table(["tokens", "ner_tags"], [(write(w), write(t)) for w, t in zip(WORDS, TAGS, strict=True)])


PAIRS = list(zip(WORDS, TAGS, strict=True))
OBJECTS = [[{"orth": w, "tag": "-", "ner": t} for w, t in own] for own in SENTENCES]
LAYOUTS = {
    "tag first.txt": columns("{t}\t{w}"),
    "tag first, spaces.bio": columns("{t} {w}"),
    "tag in the middle.txt": columns("{w} {t} {pos}"),
    "annotator last.tsv": columns("{w}\t{t}\tann"),
    "annotator only of names.tsv": columns("{w}\t{t}\t{who}"),
    "confidence last.txt": columns("{w} {t} 0.{at}"),
    "offsets.tsv": columns("{w}\t{at}\t{at}9\tdoc1\t{t}"),
    "document first.txt": columns("doc{s} {n} {w} {pos} {t}"),
    "numbered.conll": columns("{n} {w} {t}"),
    "numbered by sentence.tsv": columns("{s}-{n}\t{w}\t{t}"),
    "comments.conll": columns("{w}\t{t}", "# sentence {s}\n# text = {text}\n"),
    "comments as wide as a token.txt": columns("{w} {t}", "# s{s}\n"),
    "no blank lines.tsv": columns("{w}\t{t}", after=""),
    "no blank lines, numbered.tsv": columns("{n}\t{w}\t{t}", after=""),
    "no blank lines, by sentence.tsv": columns("{s}\t{w}\t{t}", after=""),
    "header.tsv": "token\tlabel\n" + columns("{w}\t{t}"),
    "header.conll": "word tag\n" + columns("{w} {t}"),
    "header and ids.tsv": "sent_id\tword\tpos\tner\n" + columns("{s}\t{w}\t{pos}\t{t}", after=""),
    "semicolons.csv": "Wort;Klasse\n" + columns("{w};{t}", after=";\n"),
    "rows.csv": token_rows(["sentence_id", "words", "labels"], lambda s, n, w, t: (s, w, t)),
    "rows with an index.csv": token_rows(["", "tag", "text"], lambda s, n, w, t: (20 * s + n, t, w)),
    "rows with no header.csv": token_rows([], lambda s, n, w, t: (f"s{s}", w, t)),
    "rows with places.csv": token_rows(["doc", "i", "tok", "y"], lambda s, n, w, t: ("a", n, w, t)),
    "rows beside their sentence.csv": token_rows(
        ["sentence", "token", "tag"], lambda s, n, w, t: (" ".join(WORDS[s]), w, t)
    ),
    "rows.jsonl": lines({"sent": s, "token": w, "tag": t} for s, own in enumerate(SENTENCES) for w, t in own),
    "python lists.csv": lists(repr),
    "json lists.csv": lists(json.dumps),
    "numpy lists.csv": lists(lambda items: repr(items).replace("', '", "' '")),
    "tags joined by commas.csv": table(["sentence", "tags"], [(" ".join(w), ",".join(t)) for w, t in PAIRS]),
    "slashes.txt": "".join(" ".join(map("/".join, own)) + "\n" for own in SENTENCES),
    "spaced lists.csv": lists(" ".join),
    "spaced lists with no header.tsv": "".join(f"{' '.join(w)}\t{' '.join(t)}\n" for w, t in PAIRS),
    "lists.jsonl": lines({"sentence": w, "labels": t} for w, t in PAIRS),
    "lists and a text.jsonl": lines({"text": " ".join(w), "words": w, "tags": t} for w, t in PAIRS),
    "several lists.jsonl": lines({"tokens": w, "ner_tags": t, "pos_tags": ["X"] * len(w)} for w, t in PAIRS),
    "by column.json": json.dumps({"tokens": WORDS, "tags": TAGS}),
    "two lists.json": json.dumps(PAIRS),
    "pairs.json": json.dumps(SENTENCES, indent=1),
    "objects.jsonl": lines({"tokens": own} for own in OBJECTS),
    "spaCy 2.json": json.dumps([{"paragraphs": [{"sentences": [{"tokens": own} for own in OBJECTS]}]}]),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_sentences(write, name):
    path = write(name, LAYOUTS[name])
    corpus = read_corpus([path])
    assert corpus.has_sequences and sentences(corpus) == SENTENCES and not corpus.warnings
    assert [sentences(batch) for batch in stream_corpus(path, batch=20)] == [SENTENCES]


def test_parquet_names_its_tags(read):
    offsets = Array([0, *accumulate(map(len, WORDS))], DataType.int32())
    words = Array([word for own in WORDS for word in own], DataType.string())
    ids = Array([NAMES.index(tag) for own in TAGS for tag in own], DataType.int64())
    feature = {"feature": {"names": NAMES, "_type": "ClassLabel"}, "_type": "Sequence"}
    content = Table.from_pydict(
        {"tokens": list_array(offsets, words), "ner_tags": list_array(offsets, ids)},
        metadata={"huggingface": json.dumps({"info": {"features": {"ner_tags": feature}}})},
    )
    write_parquet(content, saved := io.BytesIO())
    assert sentences(read("a.parquet", saved.getvalue())) == SENTENCES


def test_numbered_tags_can_be_named(read):
    content = lines({"tokens": w, "ner_tags": list(map(NAMES.index, t))} for w, t in PAIRS)
    assert "map_label" in " ".join(read("a.jsonl", content).assumptions)
    named = read("a.jsonl", content, map_label={str(at): name for at, name in enumerate(NAMES)})
    assert sentences(named) == SENTENCES


@pytest.mark.parametrize("form", ["{w} {t}", "{w} -X- _ {t}", "{w}\t{t}"])
def test_a_space_in_a_token_or_a_tag_cuts_nothing_out(read, form):
    content = columns(form).replace("Paris", "Le Mans").replace("Oslo", "San Jose")
    found = sentences(read("a.conll", content.replace("-LOC", "-Place name")))
    assert found[0][4] == ("Le Mans", "B-Place name") and found[1][7] == ("York", "I-Place name")
    assert list(map(len, found)) == list(map(len, SENTENCES))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conll", columns("{w}\t{pos}\tann")),
        ("a.txt", columns("{n} {w} {pos} doc{s}")),
        ("a.txt", columns("{pos} {w}")),
        ("a.csv", columns('"{w}",{pos}')),
        ("a.csv", token_rows(["sentence", "word", "pos"], lambda s, n, w, t: (s, w, "NVD"[len(w) % 3]))),
    ],
)
def test_parts_of_speech_are_found_though_they_are_not_bio_tags(read, name, content):
    assert sentences(read(name, content)) == [[(w, "NVD"[len(w) % 3]) for w in own] for own in WORDS]


def test_another_column_of_tags_is_named_and_never_becomes_a_feature(read):
    corpus = read("a.conll", columns("{w} {t} {t}"))
    assert corpus.tags is None and "column 2" in " ".join(corpus.assumptions)


def test_a_models_tags_are_marked_as_a_models(read):
    corpus = read(
        "a.conll", "# label_origin = model\n" + columns("{w}\t{t}\tO").replace("PER\tO", "PER\tB-X", 1)
    )
    assert set(corpus.origins) == {origins.MODEL} and corpus.class_counts["B-X"] == 1
    assert not len(corpus.learnable)


@pytest.mark.parametrize(
    "content",
    [
        "word,label\n" + "".join(f"w{chr(97 + n)}x,{'good' if n < 10 else 'bad'}\n" for n in range(20)),
        "name,blood\n" + "".join(f"The patient called {n} times,{'OOOAB'[n % 5]}\n" for n in range(20)),
        "code,text,label\n"
        + "".join(f"k{chr(97 + n)},called {n} times,{'OOOAB'[n % 5]}\n" for n in range(20)),
        "text,label\n" + "".join(f"thing {n},{'very good' if n % 2 else 'not good'}\n" for n in range(20)),
    ],
)
def test_other_tables_are_not_taken_for_tokens(read, content):
    assert read("a.csv", content.replace("thing ", "thing #a")).kind == "texts"


def with_offsets(sentence):
    """The text as people write it, and its spans."""
    text, spans = "", []
    for word, tag in sentence:
        text += word if word in ".,!" or not text else " " + word
        if tag != "O":
            start = spans.pop()[0] if tag[0] == "I" else len(text) - len(word)
            spans.append([start, len(text), tag[2:]])
    return text, spans


MARKED = list(map(with_offsets, SENTENCES))


def keyed(spans, *keys):
    return [dict(zip(keys, span, strict=True)) for span in spans]


def studio(text, spans):
    return [{"start": a, "end": b, "text": text[a:b], "labels": [label]} for a, b, label in spans]


TOOLS = {
    "doccano.jsonl": lines({"id": 1, "text": t, "label": s, "Comments": []} for t, s in MARKED),
    "doccano relations.jsonl": lines(
        {"text": t, "entities": keyed(s, "start_offset", "end_offset", "label"), "relations": []}
        for t, s in MARKED
    ),
    "Prodigy.jsonl": lines(
        {"text": t, "_task_hash": 1, "answer": "accept"}
        | ({"spans": keyed(s, "start", "end", "label")} if s else {})
        for t, s in MARKED
    ),
    "Label Studio.json": json.dumps(
        [
            {"data": {"body": t}, "annotations": [{"result": [{"value": each} for each in studio(t, s)]}]}
            for t, s in MARKED
        ]
    ),
    "Label Studio.csv": table(
        ["annotation_id", "label", "text"], [(7, json.dumps(studio(t, s)) if s else "", t) for t, s in MARKED]
    ),
    "spaCy.json": json.dumps([[t, {"entities": s}] for t, s in MARKED]),
    "spaCy in a wrapper.json": json.dumps(
        {"classes": ["PER"], "annotations": [[t, {"entities": s}] for t, s in MARKED]}
    ),
    "spaCy docs.jsonl": lines(
        {"text": t, "ents": keyed(s, "start", "end", "label"), "sents": [{"start": 0, "end": len(t)}]}
        for t, s in MARKED
    ),
    "pandas.csv": table(["text", "entities"], [(t, repr(list(map(tuple, s)))) for t, s in MARKED]),
}


@pytest.mark.parametrize("name", TOOLS)
def test_the_spans_of_every_tool_give_the_same_sentences(read, name):
    corpus = read(name, TOOLS[name])
    assert sentences(corpus) == SENTENCES and not corpus.warnings
    unlabelled = read(name, TOOLS[name], labelled=False)
    assert list(unlabelled.texts) == [text for text, _ in MARKED] and not unlabelled.classes


def test_spans_that_overlap_cut_a_token_or_miss_the_text_are_counted(read):
    spans = [[0, 13, "ORG"], [0, 4, "LOC"], [5, 13, "X"], [17, 20, "LOC"], [90, 95, "X"]]
    corpus = read("a.jsonl", lines([{"text": "York Festival in Parisian style", "label": spans}]))
    assert [label for (label,) in corpus.labels] == ["B-ORG", "I-ORG", "O", "B-LOC", "O"]
    said = " ".join(corpus.warnings)
    assert (
        "2 spans that overlapped" in said and "1 span that cut" in said and "1 span that covered no" in said
    )


def test_a_span_is_found_by_its_words_when_an_emoji_counted_twice(read):
    span = {"start": 7, "end": 10, "text": "Ada", "labels": ["PER"]}
    corpus = read("a.jsonl", lines([{"text": "😀😀😀 Ada wrote", "label": [span]}]))
    assert sentences(corpus)[0][3:] == [("Ada", "B-PER"), ("wrote", "O")]


def test_a_task_that_nobody_annotated_is_not_learnt_as_having_no_names(read):
    tasks = [*json.loads(TOOLS["Label Studio.json"]), {"data": {"body": "Eve waits"}, "annotations": []}]
    assert sentences(read("a.json", json.dumps(tasks)))[-1] == [("Eve", ""), ("waits", "")]


def test_offsets_that_count_tokens_are_doubted(read):
    record = {"text": "Yesterday Ada Byron wrote", "entities": [{"start": 1, "end": 3, "type": "PER"}]}
    with pytest.raises(Ambiguous, match="offsets"):
        read("a.jsonl", lines([record] * 12))


@pytest.mark.parametrize(
    "records",
    [
        [{"text": t, "entities": s, "intent": "ab"[len(t) % 2]} for t, s in MARKED],
        [{"tokens": w, "entities": t, "intent": "ab"[len(w) % 2]} for w, t in PAIRS],
    ],
)
def test_labels_of_both_texts_and_words_need_a_choice(read, records):
    with pytest.raises(Ambiguous, match="label_column"):
        read("a.jsonl", lines(records))
    assert sentences(read("a.jsonl", lines(records), label_column="entities")) == SENTENCES
    assert read("a.jsonl", lines(records), label_column="intent").classes == ("a", "b")


def test_a_file_of_spans_for_each_annotator(write, tmp_path):
    for name, own in (("admin", ()), ("ann", (0, 1, 2)), ("bo", (2, 4))):
        records = ({"id": at, "text": t, "label": s if at in own else []} for at, (t, s) in enumerate(MARKED))
        write(f"export/{name}.jsonl", lines(records))
    corpus = read_corpus([tmp_path / "export"])
    assert sentences(corpus) == SENTENCES and list(corpus.fields) == ["ann", "bo"]


def test_spans_are_cut_into_the_tokens_that_a_model_will_meet():
    pieces = [
        *[
            "ab",
            "AB",
            "12",
            ",",
            ".",
            "...",
            "-",
            "_",
            "'",
            "’",
            "l'",
            "qu'",
            "é",
            "é",
            "你好",
            "กา",
            "!",
            "?",
            "😀",
            "👍🏽",
            "🇫🇷",
            "€",
            "(",
            "\n",
            "\xa0",
        ],
        " ",
        " ",
        "don't",
    ]
    draw = random.Random(0)
    for text in ("".join(draw.choices(pieces, k=8)) for _ in range(2000)):
        assert cut_tokens(text) == word_spans(text), text
