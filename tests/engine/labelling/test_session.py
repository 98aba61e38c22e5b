"""The labelling loop, with no window."""

import pytest

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.labels import origins
from workbench.engine.labelling.session import LabellingSession
from workbench.engine.runs.project import Project

P = Progress()
WORDS = {"billing": "invoice charge", "login": "password locked", "parcel": "courier late"}


def truth(row):
    return (list(WORDS)[row % 3],)


@pytest.fixture
def session():
    texts = [f"{WORDS[truth(row)[0]]} n{row} m{row * 7} k{row * 13}" for row in range(300)]
    project = Project.start(workbench.Corpus.from_texts(texts))
    split = project.experiment.split(project.recipe, P)
    made = LabellingSession(project, split.visible(300), split.pool)
    made.order = made.ranking()(P)
    return made


def label(session, count):
    session.update({row: truth(row) for row in session.query(count)})
    session.predictions = session.training()(P)


def test_it_never_asks_for_a_labelled_text_or_one_of_the_pool(session):
    asked = []
    while rows := session.query(40):
        asked += rows
        session.update({row: truth(row) for row in rows})
    assert sorted(asked) == session.visible.tolist() and len(session.pool) == 60


def test_checks_are_blind_are_not_learnt_and_alone_give_the_estimate(session):
    label(session, 30)
    assert session.suggestion(row := session.query()[0]) == truth(row)[0]
    assert session.estimating()(P) == []
    session.check()
    for number in range(50):
        assert session.suggestion(session.row) == ""
        # Ten of the answers are ones that the model cannot give.
        session.update({session.row: ("other",) if number < 10 else truth(session.row)})
        session.advance()
    assert len(session.corpus.labelled_by(origins.CHECK)) == 50 and not session.is_blind(session.row)
    found = session.estimate(session.training()(P).model, P)
    assert (found.labels, found.evaluation.accuracy) == (30, 0.8)


def test_skipping_and_going_back(session):
    session.advance()
    first = session.row
    session.skip()
    second = session.row
    session.back()
    assert first == session.row != second
    session.advance()
    assert session.row == second and first not in session.query(300)


def test_the_same_label_again_is_no_step_of_undo(session):
    (row,) = session.query()
    for _ in range(2):
        session.update({row: truth(row)})
    assert len(session.project.undo) == 1 and session.suggestion(row) == truth(row)[0]


def test_a_label_under_review_is_suggested_before_the_models(session):
    label(session, 30)
    (row,) = session.query()
    session.go_through("Review", [row], {row: "other"})
    assert (session.row, session.suggestion(row)) == (row, "other")
