"""Tables as people and programs really save them."""

import math

import pytest

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.reading.read import Ambiguous, ReadOptions, read_corpus, read_pasted

TEXTS = [
    "the soup was warm and good",
    "we waited an hour for nothing",
    "friendly staff all evening",
    "cold food and a long queue",
    "would come back any day",
    "never again will I eat here",
]
LABELS = ["good", "bad"] * 3


def rows(pattern):
    return "".join(
        pattern.format(n=n, t=text, l=label, y=n % 2) + "\n"
        for n, (text, label) in enumerate(zip(TEXTS, LABELS, strict=True), 1)
    )


def pairs(corpus):
    return [(text, *answers) for text, answers in zip(corpus.texts, corpus.labels, strict=True)]


LAYOUTS = {
    "no header": rows("{l},{t}"),
    "no header, label last": rows("{t},{l}"),
    "no header, an id first": rows("{n},{l},{t}"),
    "unknown names": "v1,v2\n" + rows("{l},{t}"),
    "names in Polish": "ocena,opinia\n" + rows("{l},{t}"),
    "survey questions": "Timestamp,How was your visit?,Overall\n" + rows("2024-01-0{n} 10:00:00,{t},{l}"),
    "pandas index": ",text,label\n" + rows("{n},{t},{l}"),
    "pandas index twice": ",Unnamed: 0,text,label\n" + rows("{n},{n},{t},{l}"),
    "pandas with no names": ",0,1\n" + rows("{n},{t},{l}"),
    "R row names": '"text","label"\n' + rows('"{n}","{t}","{l}"'),
    "Excel's sep line": "sep=;\ntext;label\n" + rows("{t};{l}"),
    "bars": "text|label\n" + rows("{t}|{l}"),
    "single quotes": "'text','label'\n" + rows("'{t}','{l}'"),
    "spaces after commas": "label, text\n" + rows('{l}, "{t}"'),
    "spaces after quotes": "text,label\n" + rows('"{t}" ,{l}'),
    "trailing delimiters": "text,label,\n" + rows("{t},{l},"),
    "trailing delimiters below only": "text,label\n" + rows("{t},{l},"),
    "empty first columns": ",,,\n,,text,label\n" + rows(",,{t},{l}"),
    "titles": "Spring survey,\nExported:,2024-01-01\n,\ntext,label\n" + rows("{t},{l}"),
    "title over unknown names": "Spring survey\n\nocena,opinia\n" + rows("{l},{t}"),
    "comments": "# made by a script, v2\n# do not edit\ntext,label\n" + rows("{t},{l}"),
    "two header rows": "Input,,Coding\nid,text,label\n" + rows("{n},{t},{l}"),
    "units": "id,text,label\n(n),(words),(verdict)\n" + rows("{n},{t},{l}"),
    "Qualtrics": 'Q1,Q2\nTell us more,Overall\n"{""ImportId"":""a""}","{""ImportId"":""b""}"\n'
    + rows("{t},{l}"),
    "total": "id,text,label\n" + rows("{n},{t},{l}") + "Total,6,\n",
    "note below": "label,text\n" + rows("{l},{t}") + "\nSource: our own spring survey,\n",
    "code fence": "```csv\ntext,label\n" + rows("{t},{l}") + "```\n",
    "old Mac line ends": ("text,label\n" + rows("{t},{l}")).replace("\n", "\r"),
    "doubled line ends": ("text,label\n" + rows("{t},{l}")).replace("\n", "\r\r\n"),
    "airline tweets": "tweet_id,airline_sentiment,airline_sentiment_confidence,airline,text\n"
    + rows("57030{n},{l},0.{n},Acme{y},{t}"),
    "disaster tweets": "id,keyword,location,text,target\n" + rows("{n},fire{y},Leeds,{t},{l}"),
    "film phrases": "PhraseId,SentenceId,Phrase,Sentiment\n" + rows("{n},{y},{t},{l}"),
    "category and message": "Category,Message\n" + rows("{l},{t}"),
    "label beside a category": "category,rating,label,text_\n" + rows("Home{y},{n},{l},{t}"),
    "a review's other columns": "review_id,review_author,review_body,review_date,sentiment\n"
    + rows("r{n},Reader {n},{t},2024-01-0{n},{l}"),
    "predictions beside labels": "text,label,predicted_label\n" + rows("{t},{l},bad"),
    "a cleaned copy": "text,clean_text,label\n" + rows("{t},{t} too,{l}"),
    "a column named group": "group,text\n" + rows("{l},{t}"),
    "a column named type": "type,text\n" + rows("{l},{t}"),
    "an author": "id,text,author\n" + rows("id{n}7,{t},{l}"),
}


@pytest.mark.parametrize("name", ["data.csv", "data.txt"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_corpus(read, layout, name):
    assert pairs(read(name, LAYOUTS[layout])) == list(zip(TEXTS, LABELS, strict=True))


def test_a_markdown_table_can_be_pasted():
    corpus = read_pasted("| text | label |\n|---|---|\n" + rows("| {t} | {l} |"))
    assert [(text.strip(), label) for text, label in pairs(corpus)] == list(zip(TEXTS, LABELS, strict=True))


@pytest.mark.parametrize("joint", ["\t", ",", ", ", " ", ": ", ";", " | "])
@pytest.mark.parametrize("labels", ["---++", "cccjj", ["neg"] * 3 + ["pos"] * 2, "00011"])
def test_a_homework_example_can_be_typed(joint, labels):
    texts = [
        "just plain boring",
        "entirely predictable",
        "no surprises at all",
        "very powerful",
        "the most fun",
    ]
    corpus = read_pasted(
        "\n".join(f"{label}{joint}{text}" for label, text in zip(labels, texts, strict=True))
    )
    assert pairs(corpus) == list(zip(texts, labels, strict=True))


def test_a_first_row_is_kept_though_its_label_is_a_usual_name_or_occurs_once(read):
    assert len(read("a.tsv", "spam\tmessage\nham\tsee you at six\nspam\twin a prize now\n")) == 3
    assert len(read("b.tsv", "odd\tthis label is never seen again\n" + rows("{l}\t{t}") * 9)) == 55


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("pattern", ["{l},{t}", "{t},{l}"])
def test_commas_in_unquoted_texts_are_kept_and_reported(read, pattern, header):
    top = pattern.format(l="label", t="text") + "\n" if header else ""
    corpus = read("a.csv", top + rows(pattern) + pattern.format(l="bad", t="slow, cold, dear"))
    assert pairs(corpus)[-1] == ("slow, cold, dear", "bad")
    assert f"line {7 + header}" in corpus.warnings[0]


def test_a_stray_quote_swallows_no_rows(read):
    corpus = read(
        "a.csv", 'label,text\ngood,"opens here\nbad,plain\ngood,"a, b"\nbad,"said "no" twice, sadly"\n'
    )
    assert corpus.texts == ['"opens here', "plain", "a, b", 'said "no" twice, sadly']
    assert "line 2, line 5" in corpus.warnings[0]


def test_two_stray_quotes_do_not_merge_the_rows_between_them(read):
    corpus = read("a.csv", 'label,text\ngood,"opens here\n' + rows("{l},{t}") + 'bad,a screen of 12"\n')
    assert len(corpus) == 8 or "line 2" in corpus.warnings[0]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('a\t"opens\nb\tmiddle\na\tcloses"\n', ['"opens', "middle", 'closes"']),
        ('a\t"whole"\nb\tsays "so" too\n', ['"whole"', 'says "so" too']),
        ('label\ttext\na\t"two\nlines"\nb\t"says ""so"""\n', ["two\nlines", 'says "so"']),
    ],
)
def test_tab_separated_text_is_quoted_only_if_it_fits(read, content, texts):
    assert read("a.tsv", content).texts == texts


def test_backslashes_escape_quotes_only_if_they_must(read):
    assert read("a.csv", 'label,text\na,"say \\"hi\\", go"\nb,fine\n').texts[0] == 'say "hi", go'
    assert read("b.csv", 'label,text\na,"in C:\\"\nb,fine\n').texts[0] == "in C:\\"


def test_a_repeated_header_is_no_document(read):
    corpus = read("a.csv", ("\ufefftext,label\n" + rows("{t},{l}")) * 2)
    assert corpus.class_counts == {"bad": 6, "good": 6}
    assert "line 8" in corpus.warnings[0]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Un café très réussi à 3 €, “déjà” servi"),
        ("cp1252", "Größe und Übermaß für schöne Bäume"),
        ("cp1252", "¿Qué pasó, señor? Mañana será otro día"),
        ("cp1250", "Zażółć gęślą jaźń, bo właśnie są święta"),
        ("cp1250", "Příliš žluťoučký kůň úpěl ďábelské ódy"),
        ("cp1254", "Çalışanlar çok ilgiliydi, ağır değildi, teşekkürler"),
        ("mac_roman", "Un café très réussi, déjà servi à côté"),
        ("cp1251", "Очень хороший фильм, всем советую посмотреть его вечером"),
        ("koi8_r", "Очень хороший фильм, всем советую посмотреть его вечером"),
        ("cp1253", "Πολύ καλή ταινία, την προτείνω σε όλους τους φίλους"),
        ("gb18030", "味道很好，送餐也很快，下次还会再来这家店买东西"),
        ("big5", "味道很好，送餐也很快，下次還會再來這家店買東西"),
        ("cp932", "とても美味しかったです。また来たいと思います。"),
        ("cp949", "정말 맛있었습니다. 다음에 또 오고 싶어요."),
        ("utf-16-le", "Grüße 你好"),
        ("utf-16-be", "Grüße 你好"),
        ("utf-32", "Grüße 你好"),
    ],
)
def test_encodings(write, encoding, text):
    path = write("a.tsv", f"label\ttext\na\t{text}\nb\t{text} 2\n", encoding)
    assert read_corpus([path]).texts[0] == text


def test_a_guessed_encoding_is_stated(read):
    corpus = read(
        "a.csv",
        "label,text\na,déjà vu, disait-elle\nb,un café très noir\n".replace(", ", " ").encode("cp1252"),
    )
    assert corpus.texts == ["déjà vu disait-elle", "un café très noir"]
    assert any("encoding=" in line for line in (*corpus.assumptions, *corpus.warnings))


def test_a_wrong_encoding_is_refused_by_line(read):
    with pytest.raises(WorkbenchError, match=r"a\.csv, line 3.*encoding="):
        read("a.csv", b"label,text\na,fine\nb,caf\xe9\n", encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "flag"),
    [
        ("premise,hypothesis,label\n" + rows("{t},{t} too,{l}"), "text_column="),
        ("text,ann,bob\n" + rows("{t},{l},{y}"), "label_column="),
        ("text,sentiment,category\n" + rows("{t},{l},c{y}"), "label_column="),
        ("text\n" + rows("{t}"), "label_column="),
        ("text,label\n" + rows(",{l}"), "text_column="),
    ],
)
def test_an_unsure_guess_names_the_flag(read, content, flag):
    with pytest.raises(Ambiguous, match=flag):
        read("a.csv", content)


def test_a_label_with_a_comma_is_one_label(read):
    assert len(read("a.csv", "text,label\n" + rows('{t},"Arts, {l}"')).classes) == 2


def test_columns_are_chosen_by_name_number_or_role(read):
    content = "a,b,c,d\n" + rows("{t},{t} too,{l},g{y}")
    corpus = read("a.csv", content, text_column="B", label_column="3", group_column="d")
    assert (corpus.texts[0], corpus.labels[0], corpus.groups[0]) == (TEXTS[0] + " too", ("good",), "g1")
    joined = read("a.csv", content, roles={"a": "text", "b": "text", "d": "ignored"})
    assert (joined.texts[0], joined.fields) == (f"{TEXTS[0]}\n{TEXTS[0]} too", {})
    with pytest.raises(Ambiguous, match=r'no column "z".*"a", "b"'):
        read("a.csv", content, text_column="z")


def test_the_header_can_be_given(read):
    assert len(read("a.csv", "text,label\n" + rows("{t},{l}"), header=0)) == 7
    assert len(read("a.csv", rows("{t},{l}"), header=True)) == 5
    assert len(read("a.csv", rows("{t},{l}"), header=2)) == 4


def test_several_labels_are_cut_only_on_request(read):
    content = "__label__a __label__b one text\n__label__b another\n__label__c a third\nno label here\n"
    assert read("a.txt", content, multi_label="first").labels == [("a",), ("b",), ("c",), ()]
    assert read("a.txt", content, multi_label="b").labels == [("b",), ("b",), ("not b",), ()]


def test_labels_are_merged_mapped_and_checked(read):
    spellings = ["good", "good", "Good ", "good.", "ｇｏｏｄ", "#N/A", "bad"]
    corpus = read(
        "a.csv", "text,label\n" + "".join(f"a text,{label}\n" for label in spellings), map_label={"BAD": "x"}
    )
    assert corpus.class_counts == {"good": 5, "x": 1}
    assert read("b.csv", "text,label\n" + rows("{t},{y}.0")).classes == ("0", "1")
    assert len(read("c.csv", "text,label\na b,1.1\nc d,1.10\ne f,01\ng h,1\n").classes) == 4
    assert "postive" in read("d.csv", "text,label\n" + "a b,positive\n" * 10 + "c d,postive\n").warnings[0]


@pytest.mark.parametrize("header", ["", "length,width,kind\n"])
@pytest.mark.parametrize("joint", [",", "\t", " ", "   "])
def test_a_numeric_table_trains_on_its_columns(read, header, joint):
    corpus = read("a.txt", (header + rows("{n}.5,-{n},{l}")).replace(",", joint))
    assert (corpus.kind, corpus.class_counts) == ("numbers", {"bad": 3, "good": 3})
    assert corpus.numbers.values.toarray()[1].tolist() == [2.5, -2]


def test_a_table_of_categories_trains_on_its_fields(read):
    corpus = read("a.csv", "outlook,wind,play\n" + "sunny,weak,no\nrain,strong,yes\nsunny,strong,yes\n" * 4)
    assert (corpus.kind, list(corpus.fields), corpus.classes) == (
        "numbers",
        ["outlook", "wind"],
        ("no", "yes"),
    )


def test_short_names_and_addresses_are_texts(read):
    assert read("b.csv", "url,type\n" + rows("http://example.org/{n},{l}")).texts[0].endswith("/1")
    corpus = read("a.csv", "name,gender\nAda,f\nBob,m\nCleo,f\nDan,m\n")
    assert pairs(corpus)[:2] == [("Ada", "f"), ("Bob", "m")]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["4,5", "1.200,5", "-3"], [4.5, 1200.5, -3]),
        (["$1,200.50", "(3.5)", "12%"], [1200.5, -3.5, 12]),
        (["1 200,5", "n/a", "２"], [1200.5, math.nan, 2]),
    ],
)
def test_numbers_as_people_write_them(read, cells, values):
    corpus = read("a.csv", "text;label;amount\n" + "".join(f"a text;x;{cell}\n" for cell in cells))
    assert corpus.numbers.values.toarray()[:, 0].tolist() == pytest.approx(values, nan_ok=True)


def test_doubtful_numbers_are_reported(read):
    assert "comma" in read("a.csv", "text,label,n\n" + rows('{t},{l},"{n},234"')).warnings[0]
    assert "line 8" in read("b.csv", "text,label,n\n" + rows("{t},{l},{n}") + "a b,bad,about 3\n").warnings[0]


def test_parts_groups_and_ids(read):
    corpus = read("a.csv", "id,text,label,split,group\n7,a b,x,train,g\n7,c d,y,Validation,g\n,e f,x,test,\n")
    assert (corpus.ids, corpus.parts, corpus.groups) == (
        ["7", "7#2", "3"],
        ["train", "dev", "test"],
        ["g", "g", ""],
    )


def test_a_target_column_finds_its_word_and_makes_tasks(read):
    corpus = read(
        "a.csv", "word,sense,text\nbank,1,Two banks shut\nbank,2,a river bank\nplant,1,I planted it\n"
    )
    assert [text[slice(*span)] for text, span in zip(corpus.texts, corpus.targets, strict=True)] == [
        "banks", "bank", "planted",
    ]  # fmt: skip
    assert corpus.tasks == ["bank", "bank", "plant"]


def test_a_test_file_follows_its_training_file(read):
    train = read("a.csv", "x,y,p,q\n" + rows("{t},{l},{n},c{y}"), label_column="y")
    test = read("b.csv", "q,p,y,x\nc1,7,GOOD,a new text\n", like=train)
    assert (pairs(test), test.numbers.names) == ([("a new text", "good")], ("p",))


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.txt", "hello, you\n\nWell, no\nyes, please\n", ["hello, you", "", "Well, no", "yes, please"]),
        ("a.txt", "What is it\nWhat was it\n" * 20, ["What is it", "What was it"] * 20),
        ("a.txt", '"Quoted" start\nplain\n', ['"Quoted" start', "plain"]),
        ("a.txt", "From: me, with love\n", ["From: me, with love"]),
        (
            "a.txt",
            "10 things to do\n10 ways to win\n3 cheers\n3 more\n",
            ["10 things to do", "10 ways to win", "3 cheers", "3 more"],
        ),
        ("a.txt", "one\ntwo words\n\nthree\nfour more\n", ["one", "two words", "", "three", "four more"]),
        (
            "a.txt",
            "call now\nsee you\n\nwin cash\nlove you\n",
            ["call now", "see you", "", "win cash", "love you"],
        ),
        ("a.txt", "it costs 1,000 now\nover 2,500 came\n", ["it costs 1,000 now", "over 2,500 came"]),
        ("a.txt", "message me later\nok\n", ["message me later", "ok"]),
        ("a.csv", 'text\n"one, two"\n\nthree, four\n', ["one, two", "", "three, four"]),
        ("a.csv", 'text\none\n""\n', ["one", ""]),
        ("a.csv", "hello, you\nWell, no\n", ["hello, you", "Well, no"]),
        ("a.csv", "id,text\n1,first one\n,\n3,third one\n", ["first one", "", "third one"]),
        ("a.csv", "id,text\n1,only one\n", ["only one"]),
        (
            "a.csv",
            "ref,remark\nA1,first of the texts\nB2,second of the texts\n",
            ["first of the texts", "second of the texts"],
        ),
        ("a.tsv", rows("{l}\t{t}"), TEXTS),
        ("a.jsonl", '"one"\n"two"\n', ["one", "two"]),
    ],
)
def test_texts_to_predict_keep_their_places(read, name, content, texts):
    assert read(name, content, labelled=False).texts == texts


def test_texts_to_predict_keep_their_cells(read):
    corpus = read("a.csv", "ref,text,price\n007,a text,1.50\n", labelled=False, label_column="label")
    assert corpus.columns == {"ref": ["007"], "text": ["a text"], "price": ["1.50"]}


@pytest.mark.parametrize(
    "options", [{"delimiter": "ab"}, {"encoding": "hex"}, {"header": -1}, {"roles": {"a": "b"}}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(WorkbenchError):
        ReadOptions(**options)


def test_a_test_file_with_no_header_takes_the_training_file_s_names(read):
    train = read("a.csv", "length,width,kind\n" + rows("{n}.5,-{n},{l}"))
    assert read("b.csv", rows("{n}.5,-{n},{l}"), like=train).numbers.names == ("length", "width")
    assert '"width"' in read("c.csv", "length,kind\n" + rows("{n}.5,{l}"), like=train).warnings[0]
