"""Readings that must not be accepted in silence, and some like them that must."""

import gzip
import io
import json
import random
import zipfile

import openpyxl
import pytest

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.reading.proposing import propose, with_option, with_role
from workbench.engine.reading.read import Ambiguous, ReadOptions, preview, read_corpus

WORDS = "soup bread waiter table bill wine cold slow kind fresh late noisy cheap lovely salty"


def text(n):
    return " ".join(random.Random(n).sample(WORDS.split(), 6))


def rows(header, form, count=60):
    lines = (
        form.format(n=n, t=text(n), k=n % 3 + 1, c="abc"[n % 3], d="bca"[n % 3], w=text(n).split()[2])
        for n in range(count)
    )
    return "\n".join([header, *lines]).lstrip() + "\n"


DOUBTED = {
    "dates.csv": (rows("text,label", "{t},2024-03-0{k}"), "dates"),
    "months.csv": (rows("text,period", "{t},2024-0{k}"), "dates"),
    "spelt dates.csv": (rows("text,when", "{t},{k} March 2024"), "dates"),
    "log.txt": (rows("", "10:0{k}:00 {t}"), "dates"),
    "json.csv": (rows("text,label", '{t},"{{""verdict"": {{""is"": ""{c}""}}}}"'), "JSON"),
    "scores.jsonl": (rows("", '{{"text": "{t}", "label": [0.{k}25, 0.125]}}'), "fractions"),
    "marks.jsonl": (rows("", '{{"text": "{t}", "marks": [{{"start": [{n}], "label": "{c}"}}]}}'), "JSON"),
    "hashes.csv": (rows("text,batch", "{t},9f86d081884c7d6{k}"), "ids"),
    "addresses.csv": (rows("text,who", "{t},{c}@example.org"), "ids or addresses"),
    "keywords.csv": (rows("text,keyword", "{t},{w}"), "words of the texts"),
    "first words.txt": (rows("", "{t}", 200), "words of the texts"),
    "one class.csv": (rows("text,label", "{t},done"), "Every text"),
    "one on all.csv": (rows("text,label", "{t},review|{c}"), 'the label "review"'),
    "counter.csv": (rows("text,label", "Item {n},{c}"), "counters"),
    "file names.csv": (rows("file,label", "scan_{n}.png,{c}"), "counters"),
    "empty.csv": (rows("text,label", ",{c}") + "a word,a\n", "empty"),
    "further.csv": (rows("text,label,also", "{t},{c},{d}"), "further labels"),
    "elsewhere.csv": (rows("text,label,category", "{t},,{c}"), "may hold the labels"),
    "offsets.csv": (rows("text,start,end,label", "{t},0,{k},{c}"), "mark a span"),
    "one tick.csv": (rows("text,spam,rude,urgent", "{t},0,1,0") + rows("", "{t},1,0,1"), "ticks"),
    "turns.jsonl": (rows("", '{{"dialog": ["{t}", "{t} too"], "label": ["{c}", "{d}"]}}'), "each item"),
    "no names.conll": (rows("", "{w}\tO\n{w}\tO\n"), "Every token"),
    "lemmas.conll": (rows("", "{w}s\t{w}\nthe\tthe\n"), "look like words"),
}


@pytest.mark.parametrize("name", DOUBTED)
def test_an_implausible_guess_is_refused_with_the_option_that_settles_it(write, name):
    content, words = DOUBTED[name]
    with pytest.raises(Ambiguous, match=rf"{words}.*(label|text)_column=") as refusal:
        read_corpus([path := write(name, content)], may_lack_labels=True)
    assert name in str(refusal.value) and preview([path]).rows


def test_a_doubt_is_a_warning_once_the_user_has_chosen(read):
    assert "dates" in read("a.csv", DOUBTED["dates.csv"][0], label_column="label").warnings[0]
    assert not read("a.csv", DOUBTED["further.csv"][0], label_column="label").warnings


@pytest.mark.parametrize(
    "content",
    [
        rows("text,label", "{t},199{k}"),
        rows("text,label", "{t},1.2.{k}"),
        rows("text,label", "{t},{k}.5"),
        rows("text,topic", "{t},{w}"),
        rows("text,label,second opinion", "{t},{c},{c}"),
        rows("text,label,predicted", "{t},{c},{d}"),
        rows("text,label,stars", "{t},{k},{k}"),
        rows("text,label", "{t},") + "one so far,a\n",
    ],
)
def test_a_plausible_guess_is_not_doubted(read, content):
    assert read("a.csv", content).classes


UNLABELLED = rows("Ticket,Message,Channel,Minutes", "T{n},{t},{c},{k}{n}", 120)


@pytest.mark.parametrize(
    "content",
    [
        "Message,Minutes\n" + "".join(f"{text(n)},{n % 40 * 3}\n" for n in range(200)),
        rows("Message,Survey", "{t},spring"),
        rows("Author,Date,Content", "{c},2024-03-0{k},{t}"),
    ],
)
def test_amounts_constants_and_senders_are_not_guessed_to_be_labels(write, content):
    assert not read_corpus([write("a.csv", content)], may_lack_labels=True).classes


def test_texts_can_be_said_to_have_no_labels(write):
    path = write("a.csv", UNLABELLED)
    guess = preview([path])
    assert guess.roles["Channel"] == "label"
    ticked = with_option(ReadOptions(roles={"Channel": "label"}), "label_column", "none")
    unset = with_role(ReadOptions(), guess.roles, "Channel", "field")
    for options in (ticked, unset, with_role(unset, guess.roles, "Minutes", "ignored")):
        shown = preview([path], options)
        assert "label" not in shown.roles.values() and len(shown.corpus) == 120
        assert not shown.corpus.classes and "Channel" in shown.corpus.fields
    assert preview([path], with_role(unset, {}, "Channel", "label")).corpus.classes == ("a", "b", "c")


def test_folders_can_be_said_to_be_no_classes(write, tmp_path):
    for name in ("may/1.txt", "june/2.txt"):
        write(f"mail/{name}", text(1))
    assert not read_corpus([tmp_path / "mail"], ReadOptions(label_column="none")).classes


REVIEWS = {"zh": "味道很好，送餐也很快", "fr": "Le café était déjà froid", "ru": "Очень хороший фильм"}


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("language", REVIEWS)
def test_a_stray_byte_is_named_by_line_and_never_garbles_the_rest(write, language, labelled):
    lines = [f"{'ab'[n % 2]},{REVIEWS[language]} {text(n)}\n".encode() for n in range(30)]
    path = write("a.csv", b"".join([b"label,text\n", *lines[:20], b"a,it\x92s fine\n", *lines[20:]]))
    with pytest.raises(Ambiguous, match=r'a\.csv, line 22.*encoding="utf-8"'):
        read_corpus([path], labelled=labelled)
    cured = propose(lambda options: preview([path], options, labelled=labelled), ReadOptions())
    corpus = cured.preview.corpus
    assert corpus.texts[0].startswith(REVIEWS[language]) and corpus.texts[20] == "it\ufffds fine"
    assert cured.doubts and "1 line: 22" in corpus.warnings[0]


@pytest.mark.parametrize("word", ["don´t", "naïve", "½ price", "Straße", "© 2020", "£5"])
@pytest.mark.parametrize("before", [3, 40_000])
def test_one_accent_in_a_windows_file(read, word, before):
    content = "label,text\n" + "a,the soup was warm and rich\n" * before + f"b,I {word} know why\n"
    corpus = read("a.csv", content.encode("cp1252"))
    assert corpus.texts[-1] == f"I {word} know why" and not corpus.warnings


def test_text_that_was_garbled_before_it_was_saved_opens_with_a_warning(read):
    corpus = read("a.csv", "label,text\na,fine\nb,un café très noir\n".encode().decode("cp1252"))
    assert "line 3" in corpus.warnings[0] and "cafÃ©" in corpus.warnings[0]


def stray_cell():
    book = openpyxl.Workbook()
    book.active.append(["text", "label"])
    book.active["AU1048576"] = "x"
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def deep_pages():
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        for name in ("a/1.html", "b/1.html"):
            archive.writestr(name, "<div>" * 100_000)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("a.xlsx", stray_cell, "AU1048576"),
        ("a.csv.gz", lambda: gzip.compress(b"text,label\n" + b"a,b\n" * 2_000_000, 6), "rows for its size"),
        ("a.json.gz", lambda: gzip.compress(json.dumps([{}] * 400_000).encode(), 6), "rows for its size"),
        ("a.csv", lambda: ("1," * 100_000 + "1\n") * 5, "100,001 columns"),
        ("a.zip", deep_pages, "nested too deeply"),
    ],
)
def test_a_small_file_that_would_take_minutes_or_gigabytes_is_refused(read, name, make, words):
    with pytest.raises(WorkbenchError, match=words):
        read(name, make())
