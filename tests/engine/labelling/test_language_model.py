"""A language model's labels in a project: who outranks whom, what stays hidden, and how it is measured."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

import workbench
from tests.chat_server import WORDS, by_keyword, completion, tickets
from workbench.engine.asking.client import send
from workbench.engine.asking.keys import NO_KEY
from workbench.engine.asking.server import Server
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.edits import rename_classes
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.codebook import NO_CODEBOOK, Definition
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.labelling.coders import coders_of, compare_coders, settled, with_first_coder
from workbench.engine.labelling.language_model import Asking, SideBySide, disagreements, rows_to_ask
from workbench.engine.labelling.rules import Votes
from workbench.engine.labelling.session import LabellingSession
from workbench.engine.labelling.suggestions import rest_labelled
from workbench.engine.runs.project import Project
from workbench.engine.storage.project_file import load_project, save_project
from workbench.engine.workflows.corpus_export import export_corpus

TEXTS, TRUTH = zip(*tickets(300), strict=True)
LLM = origins.LANGUAGE_MODEL


@pytest.fixture
def session():
    corpus = replace(workbench.Corpus.from_texts(TEXTS), codebook=NO_CODEBOOK.of_classes(WORDS))
    project = Project.start(corpus)
    project.recipe = project.recipe.with_learner("naive-bayes").with_templates(["words"])
    split = project.experiment.split(project.recipe, Progress())
    return LabellingSession(project, split.visible(len(corpus)), split.pool)


def ask(session, chat, scope="all", count=0, **prompt):
    rows, server = rows_to_ask(session.data, session.pool, scope, count), Server(chat.address, "tiny")
    order = session.project.labelling_order()
    asking = Asking.plan(
        session.corpus, rows, server, Progress(), visible=session.visible, order=order, **prompt
    )
    send(sending := asking.sending(Progress()), NO_KEY, Progress())
    session.project.edit(asking.applied(asking.replies(Progress()), session.corpus), "ask")
    return sending


def label(session, rows):
    for row in rows:
        session.update({int(row): (TRUTH[row],)})


def sometimes_wrong(text, _):
    """Of every ten texts, one gets another class and one gets none."""
    at = TEXTS.index(text)
    return completion({0: TRUTH[(at + 1) % 300], 1: "Pass"}.get(at % 10, TRUTH[at]))


def test_a_person_outranks_a_rule_which_outranks_the_language_model_which_outranks_ours(session, chat):
    project, (own, ruled, other) = session.project, session.visible[:3].tolist()
    project.relabel(Relabelling.by_hand(project.corpus, [own], "Billing"), "label")
    ask(session, chat)
    assert TEXTS[own] not in chat.texts
    for rules in ((("Account", f"w{ruled}"),), ()):
        project.relabel(
            Votes.of(project.corpus, session.visible, rules, Progress()).relabelling(project.corpus), "rule"
        )
        assert project.corpus.origin(ruled) == (origins.RULE if rules else LLM)
    assert not rest_labelled(
        project.experiment, project.recipe, session.visible, session.pool, Progress()
    ).changes
    assert [project.corpus.origin(row) for row in (own, other)] == [origins.ONE_BY_ONE, LLM]
    split = project.experiment.split(project.recipe, Progress())
    assert split.train.tolist() == session.visible.tolist() and not split.pairs


def test_the_pool_gives_no_example_and_is_not_shown(session, chat):
    label(session, session.check(10))
    label(session, session.visible[:9])
    described = Definition("Billing", examples=(TEXTS[session.pool[-1]], "a bill"))
    session.project.relabel(
        Relabelling({}, codebook=session.corpus.codebook.with_definitions([described])), "describe"
    )
    sending = ask(session, chat, examples=2)
    prompt, pool = str(chat.bodies[0]["messages"][:-1]), {TEXTS[row] for row in session.pool}
    assert "a bill" in prompt and sum(text in prompt for text in TEXTS) == 6
    assert not any(text in prompt for text in pool) and pool < set(chat.texts)
    assert len(sending.trial) == 20 and pool.isdisjoint(each.text for each in sending.trial.requests)
    # Later labels leave the prompt as it was, so nothing is paid for again.
    label(session, session.visible[9:30])
    assert not ask(session, chat, examples=2)


def test_the_check_is_blind_and_scores_both(session, chat):
    chat.answer = sometimes_wrong
    ask(session, chat)
    rows = session.check(50)
    assert not any(session.shows_label(row) or session.suggestion(row) for row in rows)
    assert not any(coders_of(session.corpus, session.pool)[LLM][row] for row in rows)
    label(session, rows)
    ours = session.estimate(session.training()(Progress()).model, Progress()).evaluation
    both, right = SideBySide.of(ours), sum(row % 10 > 1 for row in rows)
    assert (both.ours.accuracy, both.theirs.accuracy, both.left_out) == (ours.accuracy, right / 50, 0)
    assert both.theirs.interval == pytest.approx(
        binomtest(right, 50).proportion_ci(method="wilson"), abs=0.01
    )
    assert both.verdict == "Your model is very likely better."


def test_it_is_a_coder_and_settling_leaves_the_agreement_as_it_was(session, chat):
    chat.answer = sometimes_wrong
    label(session, rows := session.visible[:40])
    ask(session, chat, "labelled")
    assert not len(session.corpus.labelled_by(LLM))

    def coding(corpus):
        names = list(coders_of(corpus, session.pool))
        return compare_coders(corpus, rows[:0], names, None, Progress(), session.pool)

    before = coding(session.corpus)
    assert before.disagreements.tolist() == [row for row in rows if row % 10 < 2]
    row = next(row for row in rows.tolist() if row % 10 == 0)
    kept = with_first_coder(session.corpus, row)
    after = coding(settled(kept, row, before.second[row]).applied(kept))
    assert after.disagreements.tolist() == before.disagreements.tolist()


def test_disagreements_find_the_mistakes_that_our_model_has_learnt(session, chat):
    chat.answer = sometimes_wrong
    ask(session, chat)
    recipe = session.project.recipe.with_learner("svm").with_settings({"C": 100})
    found = disagreements(session.experiment, recipe, session.visible, Progress())
    wrong = [row for row in session.visible.tolist() if row % 10 == 0]
    assert np.mean([found.get(row) == TRUTH[row] for row in wrong]) > 0.8
    assert set(found) <= set(session.visible.tolist()) and len(found) < 2 * len(wrong)


def test_the_most_useful_are_few_and_a_new_prompt_replaces_the_earlier_labels(session, chat):
    ask(session, chat, "useful", 30)
    assert len(chat.texts) == 30 + len(session.pool)
    assert len(ask(session, chat, "useful", 10)) == 10
    chat.answer = lambda text, _: completion("Pass") if "parcel" in text else by_keyword(text)
    ask(session, chat, "useful", 1, instructions="Be careful.")
    assert session.corpus.class_counts["Delivery"] == 0
    session.project.step(back=True)
    assert session.corpus.class_counts["Delivery"] > 0


def test_the_answers_outlast_a_renaming_a_save_and_an_export(session, chat, tmp_path):
    chat.answer = sometimes_wrong
    ask(session, chat, instructions="Be careful.")
    label(session, session.check(20))
    session.project.edit(rename_classes(session.corpus, {"Billing": "Money"}), "rename")
    corpus = session.corpus
    assert {each[0] for each in corpus.asked} == {"Delivery", "Money", "Account", "(no answer)"}
    save_project(session.project, tmp_path / "a.wbproject", Progress())
    saved = load_project(tmp_path / "a.wbproject", Progress())[0].corpus
    assert (saved.asked, saved.asked_with.instructions) == (corpus.asked, "Be careful.")
    export_corpus(corpus, tmp_path / "a.csv")
    again = Project.start(workbench.read(tmp_path / "a.csv"))
    assert (again.corpus.asked, again.corpus.origins) == (corpus.asked, corpus.origins)
    assert again.seal.pool(again.corpus, Progress()).tolist() == session.pool.tolist()
