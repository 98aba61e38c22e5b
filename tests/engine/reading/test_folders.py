"""Several files, archives and the limits."""

import gzip
import io
import tarfile
import zipfile

import pytest

from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.reading import limits
from workbench.engine.reading.read import ReadOptions, read_corpus

TABLE = "label,text\na,one text\nb,another text\n"
LINES = "the first line\nand the second\nlast, a third\n"


def mbox(*subjects):
    return "".join(
        f"From a@example.org Mon Jan  1 10:00:00 2024\nSubject: {one}\n\n>From here\n\n" for one in subjects
    )


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def tarred(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data := text if isinstance(text, bytes) else text.encode())
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


@pytest.fixture(params=["folder", "zip", "tar"])
def opened(request, write, tmp_path):
    def opened(files, labelled=True, **options):
        if request.param == "folder":
            for name, content in files.items():
                write(f"data/{name}", content)
            path = tmp_path / "data"
        else:
            path = write(
                *(("data.zip", zipped(files)) if request.param == "zip" else ("data.tgz", tarred(files)))
            )
        return read_corpus([path], ReadOptions(**options), labelled=labelled)

    return opened


@pytest.mark.parametrize(
    ("files", "classes", "parts"),
    [
        (
            {"w/a/1.txt": "x", "w/b/deep/2": "y", "w/README.md": "z", "w/a/.DS_Store": "z"},
            {"a": 1, "b": 1},
            None,
        ),
        ({"bus/1.txt": "x", "train/1.txt": "y", "test/1.txt": "z"}, {"bus": 1, "test": 1, "train": 1}, None),
        ({"a/2.txt": "x", "a/1.txt": "x", "b/driving-licence.txt": "y"}, {"a": 2, "b": 1}, None),
        (
            {
                "train/a/1": "x",
                "train/b/1": "y",
                "train/unsup/1": "z",
                "train/urls.txt": "u",
                "test/a/1": "w",
                "vocab": "v",
            },
            {"a": 2, "b": 1},
            ["train", "train", "train", "test"],
        ),
        ({"a/train/1": "x", "b/train/1": "y", "a/val/1": "z"}, {"a": 2, "b": 1}, ["train", "train", "dev"]),
        (
            {"train/a/1": "x", "train/b/1": "y", "test/1.txt": "z"},
            {"a": 1, "b": 1},
            ["train", "train", "test"],
        ),
        ({"rt-polarity.pos": LINES, "rt-polarity.neg": LINES}, {"neg": 3, "pos": 3}, None),
        ({"good_reviews.txt": LINES, "bad_reviews.txt": LINES}, {"bad": 3, "good": 3}, None),
        ({"class1.txt": LINES, "class2.txt": LINES}, {"class1": 3, "class2": 3}, None),
        (
            {"ask.txt": "Play a song\nPlay it\nStop it\nStop now\n" * 9, "b.txt": LINES},
            {"ask": 36, "b": 3},
            None,
        ),
        (
            {"pos_1.txt": "x", "pos_2.txt": "x y", "neg_1.txt": "z", "neg_2.txt": "z"},
            {"neg": 2, "pos": 2},
            None,
        ),
        (
            {"train_pos.txt": LINES, "train_neg.txt": LINES, "test_pos.txt": LINES},
            {"neg": 3, "pos": 6},
            ["train"] * 6 + ["test"] * 3,
        ),
        ({"Fake.csv": "text\n" + LINES, "True.csv": "text\n" + LINES}, {"Fake": 3, "True": 3}, None),
        ({"ham.mbox": mbox("x", "y"), "spam.mbox": mbox("z")}, {"ham": 2, "spam": 1}, None),
        ({"ham/all": mbox("x", "y"), "spam/1": mbox("z"), "spam/cmds": "mv"}, {"ham": 2, "spam": 1}, None),
        (
            {"may.csv": TABLE, "june.csv": TABLE, "notes.txt": LINES, "a.png": b"\x89PNG"},
            {"a": 2, "b": 2},
            None,
        ),
        (
            {"data/x.csv": TABLE, "docs/paper.pdf": b"%PDF-1", "docs/notes.md": "n", "run.py": "x = 1"},
            {"a": 1, "b": 1},
            None,
        ),
        (
            {"a.csv.gz": gzip.compress(TABLE.encode()), "b.zip": zipped({"c.csv": TABLE})},
            {"a": 2, "b": 2},
            None,
        ),
        (
            {
                "train.csv": TABLE,
                "test.csv": "text\nno label\n",
                "sample_submission.csv": "id,label\n1,a\n2,a\n",
            },
            {"a": 1, "b": 1},
            ["train", "train", "test"],
        ),
        ({"train/d.csv": TABLE, "test/d.csv": TABLE}, {"a": 2, "b": 2}, ["train", "train", "test", "test"]),
        ({"train/d.txt": TABLE, "test/d.txt": TABLE}, {"a": 2, "b": 2}, ["train", "train", "test", "test"]),
    ],
)
def test_layouts(opened, files, classes, parts):
    corpus = opened(files)
    assert (corpus.class_counts, corpus.parts) == (classes, parts)
    assert len(set(corpus.ids)) == len(corpus)


def test_a_column_that_differs_by_file_is_not_taken_for_the_label(opened):
    files = {f"{name}.csv": f"text,desk\none text,{name}1\nmore text,{name}2\n" for name in ("Fake", "True")}
    with pytest.raises(WorkbenchError, match=r'label_column=.*format="class-files"'):
        opened(files)
    assert opened(files, format="class-files").class_counts == {"Fake": 2, "True": 2}


def test_skipped_files_are_counted_and_listed(opened):
    corpus = opened(
        {"a/1.txt": "x", "b/1.txt": "y", "b/2.png": b"\x89PNG", "b/3.pdf": b"%PDF-1", "loose.txt": "z"}
    )
    assert len(corpus) == 2
    assert corpus.warnings == (
        "Skipped 1 file (not in a class folder): data/loose.txt.",
        "Skipped 1 file (it is not text): data/b/2.png.",
        "Skipped 1 file (it is damaged or needs a password): data/b/3.pdf.",
    )


def test_a_flat_folder_can_be_predicted_but_not_learnt(opened):
    files = {"1.txt": LINES, "2.txt": "more\nlines\n", "3.txt": "x", "4.txt": "y"}
    assert opened(files, labelled=False).texts == list(files.values())
    with pytest.raises(WorkbenchError, match="no labels"):
        opened(files)


def test_class_folders_dropped_together_or_alone(write):
    folders = [write(name, "x").parent for name in ("here/pos/1.txt", "there/neg/1.txt")]
    assert read_corpus(folders).classes == ("neg", "pos")


def test_an_archive_writes_nothing(write, tmp_path):
    path = write("in/a.zip", zipped({"../../out.csv": TABLE, "data.csv": TABLE}))
    corpus = read_corpus([path])
    assert (len(corpus), sorted(tmp_path.rglob("*"))) == (2, [path.parent, path])
    assert "leads out" in corpus.warnings[0]


def test_a_link_to_its_own_folder_is_skipped(write, tmp_path):
    write("d/a/1", "x"), write("d/b/1", "y")
    (tmp_path / "d/a/loop").symlink_to(tmp_path / "d")
    assert len(read_corpus([tmp_path / "d"])) == 2


@pytest.mark.parametrize("pack", [zipped, tarred, lambda files: gzip.compress(files["a.csv"].encode())])
def test_a_damaged_or_swollen_archive_is_refused(read, monkeypatch, pack):
    with pytest.raises(WorkbenchError, match=r"cut\.zip.*damaged"):
        read("cut.zip", pack({"a.csv": TABLE + "".join(f"a,{n}\n" for n in range(999))})[:-900])
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 10_000)
    with pytest.raises(WorkbenchError, match="unpacks to more than the limit"):
        read("big.zip", pack({"a.csv": "a" * 3_000_000}))


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("FILE_BYTES", "a.csv", TABLE),
        ("DOCUMENT_CHARACTERS", "a.csv", TABLE),
        ("DOCUMENT_CHARACTERS", "a.txt", "__label__a one text"),
        ("CLASSES", "a.csv", TABLE + "c,a third\n"),
        ("FILES", "a.zip", zipped({"a/1": "x", "a/2": "x", "b/1": "y"})),
        ("NESTED_FOLDERS", "a.zip", zipped({"a/b/c/d": "x"})),
        (
            "NESTED_ARCHIVES",
            "a.gz",
            gzip.compress(gzip.compress(gzip.compress(gzip.compress(TABLE.encode())))),
        ),
        ("NUMERIC_COLUMNS", "a.svm", "1 1:1 2:1 3:1\n"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_each_limit_is_named_when_it_is_passed(read, monkeypatch, limit, name, content):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(WorkbenchError, match="limit"):
        read(name, content)


def test_a_missing_file_and_an_empty_folder_are_refused(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(WorkbenchError, match=path.name):
            read_corpus([path])


def test_reading_can_be_cancelled(write):
    progress = Progress(lambda message, fraction: progress.cancel())
    with pytest.raises(Cancelled):
        read_corpus([write("a.csv", TABLE + "a,one more text\n" * 9000)], progress=progress)
