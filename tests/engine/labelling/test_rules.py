import numpy as np
import pytest

from workbench import Corpus, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.edits import drop_classes, relabel, rename_classes
from workbench.engine.labelling.query import search
from workbench.engine.labelling.rules import Votes, parse_rules, read_rules, rules_text

TEXTS = ["My card", "mystery CARDS", "money  back now", "back my money", "我要退款", "it’s £5", "late card"]


def votes(rules, corpus=None):
    corpus = corpus or Corpus.from_texts(TEXTS)
    return Votes.of(corpus, np.arange(len(corpus)), parse_rules(rules), Progress())


@pytest.mark.parametrize(
    ("pattern", "rows"),
    [("my", [0, 3]), ("card", [0, 6]), ("card*", [0, 1, 6]), ("Money back", [2]), ("/^my/", [0, 1]),
     ("退款", [4]), ("it's", [5]), ("£5", [5]), ("c.rd", [])],
)  # fmt: skip
def test_what_a_rule_matches(pattern, rows):
    assert votes(f"a: {pattern}").matches[0].tolist() == rows


def test_labels_and_patterns_may_hold_colons():
    text = "# note\n\nLOC:city: town\nspam:/a: b/\nspam:free\nREFUND: /http:/\r\n"
    rules = parse_rules(text, ["refund"])
    assert rules == (("LOC:city", "town"), ("spam", "/a: b/"), ("spam", "free"), ("refund", "/http:/"))
    assert parse_rules(rules_text(rules)) == rules


@pytest.mark.parametrize("line", ["no colon", ": word", "a:", "a: /(/", "a: /open", "a: *"])
def test_a_bad_rule_is_refused_by_its_line(line, tmp_path):
    (path := tmp_path / "r.txt").write_text(f"a: fine\n\n{line}\n", encoding="utf-16")
    with pytest.raises(WorkbenchError, match=r"r\.txt, line 3"):
        read_rules(path)


def test_a_pattern_that_runs_away_is_named():
    with pytest.raises(WorkbenchError, match=r"\(a\|aa\).*took too long"):
        votes("x: /^(a|aa)+$/", Corpus.from_texts(["a" * 80 + "!"]))


def test_most_votes_win_and_a_tie_labels_nothing():
    answers = votes("a: card\na: late\nb: my\nb: /^late/").answers(Corpus.from_texts([]))
    assert list(map("".join, answers)) == ["", "", "", "b", "", "", "a"]


def test_own_labels_win_and_judge_the_rules():
    corpus = relabel(relabel(Corpus.from_texts(TEXTS), [0], "b"), [1], "a")
    found = votes("a: card*\nb: my", corpus)
    ruled = found.relabelling(corpus).applied(corpus)
    assert [ruled.labels[row] for row in (0, 3, 6)] == [("b",), ("b",), ("a",)]
    assert [ruled.origin(row) for row in (0, 6)] == ["one by one", "rule"]
    first = found.reports(ruled)[0]
    assert (first.covered, first.conflicts, first.judged, first.agreed) == (3, 1, 2, 1)
    assert votes("b: my", ruled).relabelling(ruled).applied(ruled).labels[6] == ()


def test_rules_follow_their_class_and_dropping_it_keeps_the_texts():
    corpus = Corpus.from_texts(TEXTS)
    ruled = votes("a: card\nb: money").relabelling(corpus).applied(corpus)
    assert rename_classes(ruled, {"a": "c"}).rules == (("c", "card"), ("b", "money"))
    dropped = drop_classes(ruled, ["a"])
    assert (len(dropped), dropped.rules, dropped.classes) == (len(TEXTS), (("b", "money"),), ("b",))


@pytest.mark.parametrize(
    ("query", "rows"),
    [("money back", [2, 3]), ('"money back"', [2]), ("card OR money AND my", [0, 3, 6]),
     ("(card OR money) my", [0, 3]), ("card* NOT my", [1, 6]), ("NOT NOT late", [6]),
     ("/y c/ OR late", [0, 1, 6])],
)  # fmt: skip
def test_search(query, rows):
    assert search(Corpus.from_texts(TEXTS), np.arange(len(TEXTS)), query, Progress()).tolist() == rows


@pytest.mark.parametrize("query", ["card AND", "(card", "card)", "OR", '""', "(" * 500])
def test_a_broken_search_is_refused(query):
    with pytest.raises(WorkbenchError):
        search(Corpus.from_texts(TEXTS), np.arange(len(TEXTS)), query, Progress())
