"""A homework from setting to marking, with hand-ins that are honest, copied, damaged and odd."""

import csv
import json
import shutil
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import workbench
from tests.chat_server import completion
from tests.corpus_kinds import KINDS
from tests.homework import TOLD, begin, hand_in, pretend, set_homework, train, write_corpus
from workbench.cli.dispatch import dispatch
from workbench.engine.base.errors import Cancelled
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.combine import concatenate
from workbench.engine.corpus.edits import add_documents, relabel
from workbench.engine.corpus.splitting.fingerprints import fingerprints
from workbench.engine.features.templates.files import load_templates
from workbench.engine.model.decision import Decision
from workbench.engine.model.recipe import build_recipe
from workbench.engine.reading.samples import sample_named
from workbench.engine.runs.project import Project
from workbench.engine.runs.worksheet import Attachment, WrittenAnswer
from workbench.engine.storage.project_file import load_project, save_project
from workbench.engine.teaching.hand_in import unanswered
from workbench.engine.teaching.lesson_file import load_lesson
from workbench.engine.teaching.marking.answer_key import AnswerKey, ModelAnswers
from workbench.engine.teaching.marking.collecting import HandedFile, collect
from workbench.engine.teaching.marking.copies import copied_pairs
from workbench.engine.teaching.marking.gradebook import Gradebook, HandIn
from workbench.engine.teaching.marking.leaks import leaked_texts
from workbench.engine.teaching.marking.marks import Mark, parse_points
from workbench.engine.teaching.marking.permissions import MarkingLimits, Permissions
from workbench.engine.workflows.lesson_export import export_homework, homework_contents
from workbench.engine.workflows.marking import MarkingPlan, mark_hand_ins

COPIED = "Pairs of words add nothing here because each word was drawn on its own from the class."


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homework")
    students, teachers = set_homework(source := write_corpus(folder / "corpus.csv"), folder)
    test = load_lesson(teachers).test_texts(Progress())
    return SimpleNamespace(source=source, students=students, teachers=teachers, test=test)


@pytest.fixture(scope="module")
def hand_ins(homework, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    project = begin(homework.students)
    pinned = train(project, learner="naive-bayes", templates="words")
    train(project, learner="majority")
    hand_in(project, folder / "ann.wbproject", "Ann", {0: COPIED, 2: "=1+1"}, pinned)
    train(project := begin(homework.students), learner="maxent", templates="words")
    hand_in(project, folder / "bo.wbproject", "Bo", {0: COPIED.upper(), 2: "=1+1"})
    project = begin(homework.students)
    project.edit(
        relabel(project.corpus, [at for at in range(30) if project.corpus.y[at] == 0][:4], "b"), "relabel"
    )
    train(project, learner="majority")
    hand_in(
        project, folder / "cy.wbproject", "Cy", {0: "Single words are enough, since their order is random."}
    )
    project = begin(homework.students)
    project.edit(add_documents(project.corpus, homework.test.take(range(25))), "add")
    train(project)
    hand_in(project, folder / "di.wbproject", "Di")
    (folder / "cut.wbproject").write_bytes((folder / "ann.wbproject").read_bytes()[:3000])
    (folder / "ann.pdf").write_bytes(b"%PDF")
    return folder


def marked(folder, homework, **more):
    book = mark_hand_ins(MarkingPlan((str(folder),), str(homework.teachers), **more), Progress())
    return book, {row.student: row for row in book.rows}


def test_the_students_file_has_no_answer_and_no_test_text(homework):
    given, kept = (path.read_text(encoding="utf-8") for path in (homework.students, homework.teachers))
    secrets = [TOLD.steps[0].answer, *(text.split()[0] + " " for text in homework.test.texts)]
    assert len(homework.test) == 60
    assert not any(each in given for each in secrets) and all(each in kept for each in secrets)
    assert len(begin(homework.students).corpus) == 340


def test_the_teachers_file_can_be_saved_again_with_the_same_test(homework, tmp_path):
    project = load_lesson(homework.teachers).project(Progress())
    again = export_homework(project, TOLD, "overview", tmp_path / "b.wblesson", Progress())
    assert list(load_lesson(again).test_texts(Progress()).texts) == list(homework.test.texts)
    assert len(begin(tmp_path / "b.wblesson").corpus) == 340


def test_places_and_ties_follow_mcnemars_test():
    """Each is wrong on four more texts than the last. Four changes are not significant, but eight are."""
    test = workbench.Corpus.from_texts([f"text{at}" for at in range(40)], ["a", "b"] * 20)
    key = AnswerKey(test, Decision(), Progress())

    def row(wrong):
        answers = ModelAnswers(("a", "b"), test.y ^ (np.arange(40) < wrong), None, 0)
        return HandIn(HandedFile(str(wrong), str(wrong)), answers=answers, score=key.judge(answers).main)

    rows = Gradebook(list(map(row, (20, 8, 4, 0))), None, key, {}, []).rows
    assert [(each.student, each.written_place, each.notes) for each in rows] == [
        ("0", "1 (tied)", ()),
        ("4", "1 (tied)", ()),
        ("8", "3", ("about as good as 4, but clearly below 0",)),
        ("20", "4", ()),
    ]


def test_a_sample_is_said_to_be_no_secret_under_any_name(homework, tmp_path):
    copy = shutil.copy(sample_named("sample:serve").path, tmp_path / "mine.csv")
    said = [
        homework_contents(Project.start(workbench.read(each)), Progress())[2]
        for each in (copy, homework.source)
    ]
    assert "cannot be secret" in said[0] and "serve" in said[0] and said[1] == ""


def test_answers_are_saved_with_the_project(homework, tmp_path):
    train(project := begin(homework.students))
    answer = WrittenAnswer(
        "Parce que…", (Attachment("plot", b"\x89PNG"), Attachment("table", rows=(("a",), ("1",))))
    )
    again, _ = load_project(hand_in(project, tmp_path / "a.wbproject", " Zoë  Li ", {2: answer}), Progress())
    assert (again.student, again.own_worksheet.answers) == ("Zoë Li", {2: answer})
    assert unanswered(again.own_worksheet) == ["1. Which features help most, and why?"]


@pytest.mark.slow
def test_a_class_is_marked(homework, hand_ins, tmp_path, capsys):
    out = tmp_path / "marks.csv"
    assert (
        dispatch(["mark", str(hand_ins), "--test", str(homework.teachers), "--json", "--out", str(out)]) == 0
    )
    rows = {row["student"]: row for row in json.loads(capsys.readouterr().out)["rows"]}
    assert all(
        {"file", "student", "score", "openings", "edited_labels", "problem"} <= row.keys()
        for row in rows.values()
    )
    # The pinned run is trained again on all of the project's labelled texts.
    given = begin(homework.students).corpus
    for name, learner in (("Ann", "naive-bayes"), ("Bo", "maxent")):
        answers = workbench.train(given, learner, ["words"]).predict(list(homework.test.texts))
        right = [(answer,) == label for answer, label in zip(answers, homework.test.labels, strict=True)]
        assert rows[name]["score"] == pytest.approx(sum(right) / 60) and rows[name]["problem"] is None
    assert [(rows[name]["place"], rows[name]["tied"]) for name in ("Ann", "Bo", "Cy", "Di")] == [
        (1, True), (1, True), (3, False), (None, False)
    ]  # fmt: skip
    assert [rows[name]["copies"] for name in ("Ann", "Bo", "Cy")] == [["Bo"], ["Ann"], []]
    assert (rows["Ann"]["runs"], rows["Ann"]["edited_labels"], rows["Cy"]["edited_labels"]) == (2, 0, 4)
    assert (rows["Di"]["test_texts_in_training"], rows["Bo"]["test_texts_in_training"]) == (25, 0)
    assert rows["cut"]["score"] is None and "damaged" in rows["cut"]["problem"]
    written = list(csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines()))
    assert [row["student"] for row in written] == ["Ann", "Bo", "cut", "Cy", "Di"]
    assert not written[0]["Q2 answer: What surprised you?"].startswith("=")


@pytest.mark.slow
def test_marks_are_found_again_in_a_zip_from_a_course_site(homework, hand_ins, tmp_path):
    book, rows = marked(hand_ins, homework)
    book.set_mark(rows["Ann"], 0, Mark(2.5, "Good."))
    book.set_mark(rows["Ann"], 1, Mark(1))
    with zipfile.ZipFile(tmp_path / "moodle.zip", "w") as archive:
        archive.write(hand_ins / "ann.wbproject", "Ann Lee_101_assignsubmission_file/work.wbproject")
        archive.write(hand_ins / "cut.wbproject", "Ed Ng_102_assignsubmission_file/work.wbproject")
        archive.writestr("Flo Ott_103_assignsubmission_file/work.pdf", "%PDF")
        archive.writestr("__MACOSX/._work.wbproject", "")
    book, rows = marked(tmp_path / "moodle.zip", homework)
    assert list(rows) == ["Ann", "Ed Ng"] and book.warnings == ["No project came from Flo Ott."]
    assert (book.total(rows["Ann"]), book.mark(rows["Ann"], 0).comment, book.total(rows["Ed Ng"])) == (
        3.5,
        "Good.",
        None,
    )


@pytest.mark.slow
def test_two_students_with_one_file_have_marks_of_their_own(homework, hand_ins, tmp_path):
    for name in ("one", "two"):
        shutil.copy(hand_ins / "ann.wbproject", tmp_path / f"{name}.wbproject")
    book, rows = marked(tmp_path, homework)
    book.set_mark(rows["Ann (one)"], 0, Mark(3))
    book.reload_marks()
    assert [book.total(row) for row in book.rows] == [3, None]
    assert rows["Ann (two)"].notes == ("same file as Ann (one)",)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_every_kind_of_corpus_is_marked_as_train_would_score_it(kind, tmp_path):
    students, teachers = set_homework(kind.write(tmp_path), tmp_path)
    record = train(project := begin(students))
    hand_in(project, tmp_path / "class" / "a.wbproject", "Ann")
    book, rows = marked(tmp_path / "class", SimpleNamespace(teachers=teachers))
    expected = workbench.evaluate(project.corpus, recipe=record.run.recipe, test=book.key.corpus).main_score
    assert (book.metric.key, rows["Ann"].score.value) == (expected["name"], pytest.approx(expected["value"]))


def with_template(homework, folder, name, code):
    """The code misbehaves only once the file `marking` exists, so that the student can train with it."""
    path = folder / f"{name}.py"
    path.write_text(
        f"import pathlib, time\nhere = pathlib.Path({str(folder)!r})\n"
        f"if (here / 'marking').exists():\n    {code}\n"
        "def features(document):\n    yield from document.words\n"
    )
    train(project := begin(homework.students), own=load_templates(path))
    hand_in(project, folder / "class" / f"{name}.wbproject", name)


@pytest.mark.slow
@pytest.mark.usefixtures("own_templates")
def test_a_template_runs_only_if_allowed_and_within_the_limits(homework, tmp_path):
    with_template(homework, tmp_path, "good", "(here / 'ran').touch()")
    with_template(homework, tmp_path, "greedy", "held = b'x' * 1_100_000_000; time.sleep(600)")
    with_template(homework, tmp_path, "broken", "1 / 0")
    (tmp_path / "marking").touch()
    book, rows = marked(tmp_path / "class", homework)
    assert not (tmp_path / "ran").exists() and len(book.waiting) == 3
    assert all(row.score is None and "was not run" in row.problem for row in book.rows)
    allowed, limits = Permissions(frozenset(book.waiting)), MarkingLimits(memory=1)
    book, rows = marked(tmp_path / "class", homework, permissions=allowed, limits=limits)
    assert rows["good"].problem == ""
    assert (tmp_path / "ran").exists() and rows["good"].score.value > 0.5
    assert "1 GB" in rows["greedy"].problem
    assert "ZeroDivisionError" in rows["broken"].problem and "workbench-marking" not in rows["broken"].problem


@pytest.mark.slow
@pytest.mark.usefixtures("own_templates")
def test_a_template_that_never_ends_is_stopped(homework, tmp_path):
    with_template(homework, tmp_path, "endless", "time.sleep(600)")
    (tmp_path / "marking").touch()
    allowed = Permissions(frozenset(marked(tmp_path / "class", homework)[0].waiting))
    _, rows = marked(tmp_path / "class", homework, permissions=allowed, limits=MarkingLimits(seconds=4))
    assert "4 seconds" in rows["endless"].problem


@pytest.fixture
def listener():
    """A server on this computer that notes each request, and has nothing to give."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def note(self):
            asked.append(self.path)
            self.send_error(404)

        do_GET = do_HEAD = do_POST = note

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield SimpleNamespace(address=f"http://127.0.0.1:{server.server_port}", asked=asked)
        server.shutdown()


@pytest.mark.slow
def test_an_encoder_is_reached_only_if_the_teacher_names_it(
    homework, listener, tmp_path, monkeypatch, capsys
):
    pytest.importorskip("huggingface_hub")
    monkeypatch.setenv("HF_ENDPOINT", listener.address)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    for name, choices in {
        "vectors": {"templates": "embedding", "settings": {"embedding.model": "student/vectors"}},
        "tuned": {"learner": "transformer", "settings": {"model": "student/tuned"}},
    }.items():
        pretend(project := begin(homework.students), build_recipe(project.recipe, **choices))
        hand_in(project, tmp_path / "class" / f"{name}.wbproject", name)
    command = ["mark", str(tmp_path / "class"), "--test", str(homework.teachers), "--train-slow"]
    assert dispatch(command) == 0 and listener.asked == []
    assert capsys.readouterr().out.count("give --reach with that name") == 2
    assert dispatch([*command, "--reach", "student/vectors"]) == 0
    assert "student/vectors" in str(listener.asked) and "student/tuned" not in str(listener.asked)


@pytest.mark.slow
def test_a_server_is_reached_only_if_the_teacher_names_it(homework, chat, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("WORKBENCH_API_KEY", "the-teachers-own-key")
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    chat.answer = lambda *_: completion('{"label": "a"}')
    project, settings = begin(homework.students), {"server": chat.address, "model": "any"}
    pretend(project, build_recipe(project.recipe, learner="prompt", settings=settings))
    hand_in(project, tmp_path / "a.wbproject", "Ann")

    def row(*flags):
        assert dispatch(["mark", str(tmp_path), "--test", str(homework.teachers), "--json", *flags]) == 0
        return json.loads(capsys.readouterr().out)["rows"][0]

    assert "you have not allowed" in row("--train-slow", "--run-templates", "--reach", "any")["problem"]
    assert chat.bodies == []
    assert row("--reach", chat.address)["score"] == pytest.approx(homework.test.class_counts["a"] / 60)
    assert len(chat.bodies) == 60 and "teachers-own" not in str(chat.headers)


@pytest.mark.slow
def test_a_plain_project_and_a_plain_test_file(homework, tmp_path):
    """With no lesson, no name and no pin, the last run is marked under the file's name."""
    project = Project.start(workbench.read(write_corpus(tmp_path / "train.csv", 150)))
    save_project(project, tmp_path / "idle.wbproject", Progress())
    train(project, learner="majority")
    train(project, learner="naive-bayes")
    save_project(project, tmp_path / "kim.wbproject", Progress())
    book, rows = marked(tmp_path, SimpleNamespace(teachers=homework.source))
    assert rows["kim"].submission.run == 2 and rows["kim"].answers.leaked == 150 and not book.questions
    assert rows["idle"].problem == "The project has no run."


@pytest.mark.slow
def test_a_test_text_that_was_slightly_changed_is_still_a_leak(homework, tmp_path):
    honest = begin(homework.students)
    changed = [f"{text} indeed" for text in homework.test.texts[:20]]
    more = workbench.Corpus.from_texts(changed, [each[0] for each in homework.test.labels[:20]])
    sly = Project.start(concatenate([honest.corpus, more]))
    sly.worksheets = honest.worksheets
    for name, project in (("Honest", honest), ("Sly", sly)):
        train(project, learner="naive-bayes", templates="words")
        hand_in(project, tmp_path / f"{name}.wbproject", name)
    _, rows = marked(tmp_path, homework)
    assert (rows["Honest"].answers.leaked, rows["Honest"].place) == (0, 1)
    assert (rows["Sly"].answers.leaked, rows["Sly"].place) == (20, None)


def test_a_near_copy_that_the_teacher_gave_out_is_no_leak(homework):
    given = workbench.Corpus.from_texts([f"{homework.test.texts[0]} indeed"], ["a"])
    known = fingerprints(given, Progress())
    assert [leaked_texts(given, homework.test, each, Progress()) for each in (known, known[:0])] == [0, 1]


def test_mistakes_get_one_message(homework, hand_ins, tmp_path, capsys):
    (tmp_path / "bad.zip").write_text("not a zip")
    (tmp_path / "empty").mkdir()
    for folder, test, said in (
        (tmp_path / "empty", homework.teachers, "There is no .wbproject file"),
        (tmp_path / "absent", homework.teachers, "Check the path"),
        (tmp_path / "bad.zip", homework.teachers, "Download it again"),
        (hand_ins, homework.students, "is a file for students"),
    ):
        assert dispatch(["mark", str(folder), "--test", str(test)]) == 2
        assert said in capsys.readouterr().err


def test_cancelling_leaves_no_process(homework, hand_ins):
    before = set(psutil.Process().children())
    progress = Progress()
    threading.Timer(0.5, progress.cancel).start()
    with pytest.raises(Cancelled):
        mark_hand_ins(MarkingPlan((str(hand_ins),), str(homework.teachers)), progress)
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("member", "student"),
    [
        ("Ann Lee_101_assignsubmission_file/hw.wbproject", "Ann Lee"),
        ("leeann_LATE_1234_56789_hw.wbproject", "leeann"),
        ("Homework 2_alee_attempt_2026-03-01-12-30-05_hw.wbproject", "alee"),
        ("123-456 - Ann Lee - Mar 1, 2026 1230 PM/hw.wbproject", "Ann Lee"),
        ("../outside.wbproject", ".."),
    ],
)
def test_a_course_sites_names(member, student, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr(member, "x")
    (found,) = collect([str(tmp_path / "all.zip")], scratch, Progress()).projects
    assert found.owner == student and found.path.parent == scratch


def test_short_answers_and_echoes_of_the_question_are_no_copies():
    question = "Why does syntax help with the verb more than with the noun?"
    echo = "Syntax does help with the verb more than with the noun: arguments."
    near = COPIED.replace("because", "since")
    assert copied_pairs(["Yes.", "Yes.", echo, echo, COPIED, near, "", ""], question) == [(4, 5)]


def test_points_as_they_are_typed():
    assert [parse_points(each, 3) for each in ("", " 2,5", "3", "0")] == [None, 2.5, 3, 0]
    for wrong in ("4", "-1", "nan", "two"):
        with pytest.raises(workbench.WorkbenchError, match="0 to 3"):
            parse_points(wrong, 3)


@pytest.mark.slow
def test_answers_and_points_stay_with_a_question_that_the_teacher_rewords(homework, tmp_path):
    train(project := begin(homework.students), learner="majority")
    hand_in(project, tmp_path / "class" / "a.wbproject", "Ann", {0: "First.", 2: "Second."})
    book = mark_hand_ins(MarkingPlan((str(tmp_path / "class"),), str(homework.teachers)), Progress())
    book.set_mark(book.rows[0], 1, Mark(2, "Good."))
    text = homework.teachers.read_text(encoding="utf-8").replace("What surprised you?", "What was odd?")
    (changed := tmp_path / "new.wblesson").write_text(text, encoding="utf-8")
    book = mark_hand_ins(MarkingPlan((str(tmp_path / "class"),), str(changed)), Progress())
    (row,) = book.rows
    assert (book.answer(row, 1).text, book.mark(row, 1)) == ("Second.", Mark(2, "Good."))
    assert row.notes == ("question 2 was worded “What surprised you?”",)
