import numpy as np
import pytest

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.edits import add_documents, rename_classes
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.labelling.bulk import bulk_actions, find_harm, needs_fresh_checks, use_up_checks
from workbench.engine.labelling.rules import Votes, parse_rules
from workbench.engine.labelling.session import LabellingSession
from workbench.engine.runs.project import Project
from workbench.engine.storage import journal, project_file
from workbench.engine.storage.project_file import load_project, save_project
from workbench.engine.workflows.corpus_export import export_corpus

P = Progress()
WORDS = {"billing": "invoice charge", "login": "password locked", "parcel": "courier late"}
NAMES = list(WORDS)


def start(texts):
    project = Project.start(workbench.Corpus.from_texts(texts))
    project.recipe = project.recipe.with_templates(["words"])
    split = project.experiment.split(project.recipe, P)
    return LabellingSession(project, split.visible(len(texts)), split.pool)


@pytest.fixture
def session():
    made = start([f"{WORDS[NAMES[row % 3]]} n{row} m{row * 7} k{row * 13}" for row in range(600)])
    answer(made, made.visible[:12].tolist())
    return made


def answer(session, rows):
    for row in rows:
        session.update({row: (NAMES[row % 3],)})


def estimated(session):
    return session.estimate(session.training()(P).model, P).evaluation


def test_only_the_latest_check_can_be_answered_again(session):
    first, second = session.check(2)
    answer(session, [first, second])
    session.update({second: ("other",)})
    session.update({first: ("other",)})
    assert [session.corpus.origin(row) for row in (first, second)] == [origins.IN_POOL, origins.CHECK]
    assert session.corpus.labels[first] == ("other",) and estimated(session).accuracy == 0.5
    for _ in range(3):
        session.project.step(back=True)
    assert session.corpus.checks.tolist() == [first]


def test_a_blind_answer_outlasts_renaming_and_an_export(session, tmp_path):
    answer(session, rows := session.check(6))
    project = session.project
    project.relabel(Relabelling.by_hand(project.corpus, rows, "other"), "edit")
    project.edit(rename_classes(project.corpus, {"billing": "money"}), "rename")
    assert estimated(session).accuracy == 1
    export_corpus(project.corpus, path := tmp_path / "out.csv")
    again = workbench.read(path).as_checked
    assert [again.labels[row] for row in rows] == [project.corpus.as_checked.labels[row] for row in rows]


@pytest.mark.slow
def test_the_estimate_stays_unbiased_when_only_the_models_mistakes_are_corrected():
    errors, naive = [], []
    for seed in range(40):
        random = np.random.default_rng(seed)
        truth = random.integers(0, 2, 500)
        # One text in four has the other class's word, so the model is right about 75% of the time.
        said = truth ^ (random.random(500) < 0.25)
        session = start([f"{'ab'[word] * 3} n{row} s{seed}x{row}" for row, word in enumerate(said)])
        project, names = session.project, [(name,) for name in np.array(["a", "b"])[truth].tolist()]
        session.update({row: names[row] for row in session.visible[:80].tolist()})
        model = session.training()(P).model
        wrong = np.array(model.predict(project.corpus)) != np.ravel(names)
        mistakes = session.pool[wrong[session.pool]].tolist()
        # Half are corrected before the checks, and all again afterwards.
        project.relabel(
            Relabelling.of(mistakes[::2], [names[row] for row in mistakes[::2]], origins.ONE_BY_ONE), ""
        )
        session.update({row: names[row] for row in session.check()})
        project.relabel(Relabelling.of(mistakes, [names[row] for row in mistakes], origins.ONE_BY_ONE), "")
        real = 1 - np.delete(wrong, session.visible[:80]).mean()
        errors.append(session.estimate(model, P).evaluation.accuracy - real)
        naive.append(1 - wrong[np.intersect1d(session.pool, project.corpus.labelled)].mean() - real)
    assert abs(np.mean(errors)) < 3 * np.std(errors) / 40**0.5 < 0.035 and np.mean(naive) < -0.1


def test_a_bulk_action_is_removed_after_rows_have_moved(session):
    project, rows = session.project, session.visible[20:30].tolist()
    ids = [project.corpus.ids[row] for row in rows]
    project.relabel(Relabelling.by_hand(project.corpus, rows, "other"), "label 10 texts as other")
    project.relabel(Relabelling.by_hand(project.corpus, rows[:1], "login"), "one")
    project.edit(project.corpus.take(range(5, 600)), "drop")
    project.edit(add_documents(project.corpus, workbench.Corpus.from_texts(["new"], ["other"])), "add")
    (action,) = bulk_actions(project)
    project.relabel(action.change, "remove")
    labels = dict(zip(project.corpus.ids, project.corpus.labels, strict=True))
    assert [labels[name] for name in ids] == [("login",), *[()] * 9] and labels["added-1"] == ("other",)
    assert list(bulk_actions(project)) == []


@pytest.mark.parametrize("how", ["bulk", "rule"])
def test_what_lowers_the_estimate_is_found_and_its_removal_wants_fresh_checks(session, how):
    project, visible = session.project, session.visible
    answer(session, session.check())
    right = visible[12:][visible[12:] % 3 == 2][:20].tolist()
    project.relabel(Relabelling.by_hand(project.corpus, right, "parcel"), "label 20 texts as parcel")
    assert find_harm(project, visible, P) is None
    if how == "bulk":
        rows = visible[12:][visible[12:] % 3 == 0].tolist()
        project.relabel(Relabelling.by_hand(project.corpus, rows, "login"), "label invoices as login")
    else:
        rules = parse_rules("login: invoice\nlogin: password")
        project.relabel(Votes.of(project.corpus, visible, rules, P).relabelling(project.corpus), "rules")
    harm = find_harm(project, visible, P)
    assert "invoice" in harm.removal.title and harm.now.accuracy < 0.8 and harm.without.accuracy == 1
    use_up_checks(project)
    project.relabel(harm.removal.change, "remove")
    assert needs_fresh_checks(project.experiment) and project.corpus.labels[right[0]] == ("parcel",)
    answer(session, session.check(30))
    assert not needs_fresh_checks(project.experiment) and len(estimated(session)) == 30


TEXTS = ["atm fee", "fee", "the fee and atm card", "money back please", "back money"]


@pytest.mark.parametrize(
    ("pattern", "rows"),
    [
        ("fee AND atm", [0, 2]),
        ("fee and atm", [2]),
        ("fee NOT atm", [1]),
        ("money back OR (atm AND card*)", [2, 3]),
        ('"fee AND atm" OR /^back/', [2, 4]),
        ("/fee AND atm/", [2]),
    ],
)
def test_rules_take_operators_in_capitals(pattern, rows):
    corpus = workbench.Corpus.from_texts(TEXTS)
    assert Votes.of(corpus, np.arange(5), parse_rules(f"a: {pattern}"), P).matches[0].tolist() == rows


def test_a_rule_with_a_word_missing_is_refused():
    with pytest.raises(workbench.WorkbenchError, match="Line 2: A word is missing"):
        parse_rules("a: fee\na: fee AND")


def test_a_rule_in_an_earlier_project_keeps_its_meaning(session, tmp_path, monkeypatch):
    session.project.relabel(Relabelling({}, (("a", "fee AND atm"), ("b", "/x OR y/"))), "rules")
    with monkeypatch.context() as earlier:
        earlier.setattr(project_file, "PROJECT_VERSION", 2)
        save_project(session.project, path := tmp_path / "old.wbproject", P)
    assert load_project(path, P)[0].corpus.rules == (("a", "fee and atm"), ("b", "/x OR y/"))


def test_labels_after_an_edit_that_was_never_written_go_to_their_own_texts(session, tmp_path):
    project = session.project
    save_project(project, path := tmp_path / "p.wbproject", P)
    project.edit(project.corpus.take(range(100, 600)), "drop")
    project.relabel(Relabelling.by_hand(project.corpus, [7], "other"), "one")
    journal.append(tmp_path / "j", journal.latest_step(project))
    journal.replay(tmp_path / "j", again := load_project(path, P)[0], P)
    assert [row for row, own in enumerate(again.corpus.labels) if own == ("other",)] == [107]


def test_an_empty_text_is_never_asked_for():
    session = start([f"word n{row} m{row * 7}" if row % 2 else "" for row in range(200)])
    session.order = session.ranking()(P)
    assert sorted([*session.query(200), *session.check(200)]) == list(range(1, 200, 2))
