"""`workbench ask`, and the learner `prompt` on the command line and in Python."""

import csv
import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pytest

import workbench
from tests.chat_server import CODEBOOK, by_keyword, completion, refusal, tickets
from workbench.cli.dispatch import dispatch
from workbench.engine.asking.server import Server
from workbench.engine.base.progress import Progress
from workbench.engine.runs.project import Project

SECRET = "sk-very-secret-123"


def write(path, header, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def read(path="out.csv"):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def run(chat, tmp_path, monkeypatch, capsys):
    """Gives the JSON of a command, or the message of one that is refused."""
    monkeypatch.chdir(tmp_path)
    Path("book.csv").write_text(CODEBOOK, encoding="utf-8")
    rows = [(f"T{at}", text, f"private{at % 3}") for at, (text, _) in enumerate(tickets(30))]
    write("new.csv", ("id", "text", "category"), rows)
    write("labelled.csv", ("text", "label"), tickets(60))

    def run(line, typed=""):
        line = line.replace("ASK", f"--codebook book.csv --server {chat.address} --model tiny --out out.csv")
        line = line.replace("PROMPT", f"--learner prompt --set server={chat.address} --set model=tiny")
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        status = dispatch([*line.split(), "--json"])
        out, run.said = capsys.readouterr()
        assert status in (0, 2) and SECRET not in out + run.said, run.said
        return run.said if status else json.loads(out)

    return run


def counts(result):
    return [result[key] for key in ("labelled", "failed", "from_cache")]


def test_the_table_comes_back_with_labels_and_only_its_texts_were_sent(run, chat):
    assert counts(run("ask new.csv ASK --yes --limit 10")) == [10, 0, 0]
    assert counts(run("ask new.csv ASK --yes")) == [30, 0, 10]
    assert [(row["text"], row["label"]) for row in read()] == tickets(30)
    assert {row["label_origin"] for row in read()} == {"language model"}
    assert read()[4]["category"] == "private1"
    assert len(chat.bodies) == 30 and "private" not in str(chat.bodies) and "T1" not in str(chat.bodies)
    # With every answer stored there is nothing to agree to.
    assert counts(run("ask new.csv ASK")) == [30, 0, 30]


@pytest.mark.parametrize("typed", ["", "n\n", "\n", "yesterday\n"])
def test_without_a_yes_nothing_is_sent(run, chat, typed):
    said = run("ask new.csv ASK", typed)
    for shown in (f"30 texts to {chat.host}", "tokens", "A late or lost package", tickets(1)[0][0], "try 20"):
        assert shown in said
    assert not chat.bodies and not Path("out.csv").exists()


def test_twenty_may_be_tried_first(run, chat):
    assert "Send 10 texts" in run("ask new.csv ASK", "t\nn\n")
    assert len(chat.bodies) == 20
    assert counts(run("ask new.csv ASK", "y\n")) == [30, 0, 20]


def test_the_key_is_sent_and_plain_http_to_another_computer_is_asked_about(run, chat, monkeypatch):
    monkeypatch.setattr(Server, "is_local", False)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("WORKBENCH_API_KEY", SECRET)
    assert "--allow-http" in run("ask new.csv ASK --yes")
    assert "unencrypted" in run("ask new.csv ASK", "y\nn\n")
    assert not chat.bodies
    assert counts(run("ask new.csv ASK --limit 2", "y\ny\n")) == [2, 0, 0]
    assert counts(run("ask new.csv ASK --limit 3 --yes --allow-http")) == [3, 0, 2]
    assert {each["authorization"] for each in chat.headers} == {f"Bearer {SECRET}"}


def test_a_failure_half_way_loses_no_answer(run, chat):
    chat.answer = lambda text, _: refusal(402, "") if len(chat.bodies) > 10 else by_keyword(text)
    assert "credit" in run("ask new.csv ASK --yes --at-once 1")
    chat.answer = by_keyword
    assert counts(run("ask new.csv ASK --yes")) == [30, 0, 10]


def test_the_output_is_learnt_from_but_never_scored_and_can_be_checked(run):
    write(
        "new.csv",
        ("id", "text"),
        [(at, text) for at, (text, _) in enumerate([*tickets(100), ("", ""), ("odd", "")])],
    )
    assert counts(run("ask new.csv ASK --yes")) == [100, 1, 0]
    assert [(row["label"], row["label_origin"]) for row in read()[100:]] == [("", "")] * 2
    assert run("train out.csv --learner naive-bayes --out small.wbmodel")["accuracy"] is None
    assert workbench.load_model("small.wbmodel").predict(["my invoice"]) == ["Billing"]
    assert "cannot be used for a score" in run("train labelled.csv --test out.csv")
    project = Project.start(workbench.read("out.csv"))
    split = project.experiment.split(project.recipe, Progress())
    assert len(split.pool) > 15 and not set(split.pool) & set(split.train)
    assert project.corpus.asked[99:] == [("Delivery",), (), ("(no answer)",)]
    assert not project.corpus.fields


def test_a_persons_label_stays_and_may_be_an_example(run, chat):
    given = [(text, "Billing" if at == 0 else name * (at < 6)) for at, (text, name) in enumerate(tickets(30))]
    write("some.csv", ("text", "label"), [*given, ("hello there", "Chat")])
    assert counts(run("ask some.csv ASK --yes --examples 1")) == [24, 0, 0]
    assert read()[-1]["label"] == "Chat" and "Chat" not in str(chat.bodies)
    assert [(row["label"], row["label_origin"]) for row in read()[:7:6]] == [
        ("Billing", "file"),
        ("Delivery", "language model"),
    ]
    shown = {each["content"] for each in chat.bodies[0]["messages"][1:-1:2]}
    assert len(shown) == 3 and shown < {text for text, _ in given[:6]}


def test_a_file_that_is_labelled_throughout_gets_the_answers_beside_its_own(run, chat):
    chat.answer = lambda *_: completion("Billing")
    assert counts(run("ask labelled.csv ASK --yes --examples 10")) == [30, 0, 0]
    assert [row["label"] for row in read()] == [name for _, name in tickets(60)]
    assert {row["predicted_label"] for row in read()} == {"Billing", ""}
    sealed = workbench.evaluate(workbench.read("labelled.csv"), "majority").split.test
    shown = {each["content"] for each in chat.bodies[0]["messages"][1:-1:2]}
    assert len(sealed) and shown.isdisjoint(tickets(60)[row][0] for row in sealed)


def test_a_workbook_and_instructions_of_ones_own(run, chat):
    book = openpyxl.Workbook()
    for row in [("id", "text"), *((at, text) for at, (text, _) in enumerate(tickets(5)))]:
        book.active.append(row)
    book.save("new.xlsx")
    Path("mine.txt").write_text("Sort these: {classes}", encoding="utf-8")
    run("ask new.xlsx ASK --out out.xlsx --prompt mine.txt --yes")
    rows = list(openpyxl.load_workbook("out.xlsx").active.values)
    assert rows[0][:4] == ("id", "text", "label", "label_origin") and rows[2][2] == "Billing"
    assert chat.bodies[0]["messages"][0]["content"].startswith('Sort these: - "Delivery"')


def test_the_learner_is_scored_on_the_same_split_and_a_failure_is_an_error(run, chat):
    bayes = workbench.evaluate(workbench.read("labelled.csv"), "naive-bayes", split="50/25/25")
    train, dev = ({tickets(60)[row][0] for row in rows} for rows in (bayes.split.train, bayes.split.dev))
    odd = min(dev)
    chat.answer = lambda text, _: completion("No idea") if text == odd else by_keyword(text)
    line = "train labelled.csv PROMPT --split 50/25/25 --set examples=2"
    assert "not sent" in run(line) and not chat.bodies
    result = run(f"{line} --yes")
    assert sorted(chat.texts) == sorted(dev)
    assert result["accuracy"] == pytest.approx(1 - 1 / len(dev))
    assert any("1 text got no label" in each for each in result["warnings"])
    shown = {each["content"] for body in chat.bodies for each in body["messages"][1:-1:2]}
    assert len(shown) == 6 and shown <= train


def test_under_folds_no_text_is_its_own_example_and_the_user_is_asked_once(run, chat):
    assert run("train labelled.csv PROMPT --cv 3 --set examples=10", "y\n")["accuracy"] == 1
    assert len(chat.bodies) == 60
    for body in chat.bodies:
        assert body["messages"][-1] not in body["messages"][:-1]


def test_a_server_in_a_file_is_not_contacted_without_fresh_consent(run, chat, monkeypatch):
    monkeypatch.setenv("WORKBENCH_API_KEY", SECRET)
    Path("r.json").write_text(json.dumps(run("train labelled.csv PROMPT --yes --out p.wbmodel")))
    with zipfile.ZipFile("p.wbmodel") as saved:
        assert all(SECRET.encode() not in saved.read(name) for name in saved.namelist())
    write("more.csv", ("text", "label"), [(f"{text} more", name) for text, name in tickets(30)])
    chat.bodies.clear()
    for line in ("predict p.wbmodel more.csv", "train more.csv --recipe r.json"):
        assert "not sent" in run(line)
        assert "comes from a file" in run(f"{line} --yes")
    assert "unless you agree" in run("ablate more.csv --recipe r.json")
    assert run("tune more.csv --recipe r.json --budget 1")["recipe"]["learner"] != "prompt"
    model = workbench.load_model("p.wbmodel")
    with pytest.raises(workbench.WorkbenchError, match="unless you agree"):
        model.predict(["an invoice"])
    with workbench.allow_sending(chat.address + "2"), pytest.raises(workbench.WorkbenchError):
        model.predict(["an invoice"])
    assert not chat.bodies
    found = run(f"predict p.wbmodel more.csv --yes --server {chat.address}")["predictions"]
    assert [each["label"] for each in found] == [name for _, name in tickets(30)]
    with workbench.allow_sending(chat.address):
        assert model.predict(["an invoice", "odd"]) == ["Billing", ""]
    write("two.csv", ("id", "text"), [(1, "an invoice"), (2, "odd")])
    found = run("predict p.wbmodel two.csv")
    assert [bool(each["review"]) for each in found["predictions"]] == [False, True]
    assert "earlier Workbench" not in str(found)


def test_there_is_no_default_server(run):
    assert "no default server" in run("train labelled.csv --learner prompt --yes")


def test_a_failure_earns_nothing_with_ordered_or_several_labels(chat):
    def score(labels, reply, **options):
        chat.answer = lambda *_: completion(reply)
        corpus = workbench.Corpus.from_texts([text for text, _ in tickets(12)], labels * 4)
        with workbench.allow_sending(chat.address):
            return workbench.evaluate(corpus, "prompt", cv=2, server=chat.address, model=reply, **options)

    # The farthest classes from 1, 2 and 3 are two, one and two steps away.
    assert score(["1", "2", "3"], "?", order="1,2,3").figures["mean_error"] == pytest.approx(5 / 3)
    several = [["a", "b"], ["a"], []]
    assert score(several, "?").accuracy == 0
    assert score(several, '{"label": ["a"]}').figures["micro_f1"] == pytest.approx(2 * 2 / (3 + 3))


def test_each_target_word_is_asked_about_with_its_own_senses(run, chat):
    rows = [
        (f"the [[{word}]] {text}", f"{word}%{at % 2}", word)
        for word in ("bank", "bass")
        for at, (text, _) in enumerate(tickets(8))
    ]
    write("senses.csv", ("text", "sense", "lexelt"), rows)
    run("train senses.csv PROMPT --cv 2 --yes")
    assert len(chat.bodies) == 16
    for body, text in zip(chat.bodies, chat.texts, strict=True):
        allowed = body["response_format"]["json_schema"]["schema"]["properties"]["label"]["enum"]
        assert allowed == [f"{text[6:10]}%0", f"{text[6:10]}%1"] and "[[" in text
