import time
from dataclasses import replace

import pytest

from workbench.engine.corpus.splitting import seal
from workbench.engine.corpus.splitting.splits import Protocol


@pytest.fixture
def draws(monkeypatch, documents):
    """Each split that is drawn, slowly enough for a second job to ask for it meanwhile."""
    drawn, make_split = [], seal.make_split

    def slowly(*arguments):
        time.sleep(0.2)
        drawn.append(split := make_split(*arguments))
        return split

    monkeypatch.setattr(seal, "make_split", slowly)
    return drawn


CHANGES = {
    "edit": lambda state: state.edit_corpus(state.corpus.take(range(3, 120)), "drop"),
    "protocol": lambda state: state.set_recipe(replace(state.recipe, protocol=Protocol("hold-out"))),
    "seed": lambda state: state.set_recipe(replace(state.recipe, seed=7)),
}


@pytest.mark.slow
@pytest.mark.parametrize("change", CHANGES)
def test_the_split_is_drawn_once_on_opening_and_once_for_a_change(
    window, user, reviews, draws, qtbot, change
):
    state = window.state
    user.open(reviews)
    assert draws == [state.split] == [state.run.split]
    draws.clear()
    with qtbot.waitSignal(state.split_changed, timeout=20_000):
        CHANGES[change](state)
    user.settle()
    assert draws == [state.split] == [state.run.split]
