"""Choosing the learner and its options."""

from workbench.engine.base.number_format import significant
from workbench.engine.base.options import show_value
from workbench.engine.learners import LEARNERS, learners_for
from workbench.engine.learners.base import Learner
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import Choice, Note, tip
from workbench.gui.widgets.layouts import Card
from workbench.gui.widgets.option_form import FormSlot


def _whole(text: str) -> str:
    """Keep a figure from being broken across lines."""
    return text.replace(" ", "\N{NO-BREAK SPACE}").replace("/", "/\N{WORD JOINER}")


class LearnerPanel(Card):
    def __init__(self, state: AppState) -> None:
        super().__init__("3  Model")
        self._state = state
        # Each learner's options as they were left, for when it is chosen again.
        self._left: dict[str, Learner] = {}
        self._choice = Choice("Learner").shrinkable()
        self._choice.setObjectName("learner")
        self._offered: list[type[Learner]] = []
        self._choice.currentIndexChanged.connect(self._choose)
        self._options, self._help = FormSlot(self._adopt), Note()
        self.header.takeAt(1)
        self.header.addWidget(self._choice, 1)
        self.body.addLayout(self._options)
        self.body.addWidget(self._help)
        state.project_changed.connect(self._left.clear)
        state.recipe_changed.connect(self._show)
        state.corpus_changed.connect(self._show)
        state.run_changed.connect(self._show)
        self._show()

    def _choose(self) -> None:
        name = self._choice.currentData()
        self._state.change_recipe(lambda recipe: recipe.with_learner(self._left.get(name, name)))

    def _adopt(self, learner: Learner) -> None:
        self._state.change_recipe(lambda recipe: recipe.with_learner(learner))

    def _offer(self, learners: list[type[Learner]]) -> None:
        if learners != self._offered:
            self._offered = learners
            self._choice.fill((each.title, each.name) for each in learners)
            self._choice.set_tips(f"{each.help}\n{each.example}" for each in learners)

    def _show(self) -> None:
        recipe, run = self._state.recipe, self._state.run
        learner = recipe.learner if recipe else next(iter(LEARNERS))()
        self._left[learner.name] = learner
        self._offer(learners_for(self._state.corpus))
        self._choice.show_value(learner.name)
        self._options.show_owner(learner)
        trained = run if run and run.recipe.learner == learner else None
        values = learner.values() | dict(trained.chosen if trained else {})
        sentences = [learner.help]
        if learner.costly and not trained:
            why = "It sends texts to that server" if learner.asks_server else "It is slow"
            sentences.append(f"{why}, so it waits until you press Train.")
        # A switch among the choices only tells a refit not to choose again.
        picked = [each for each in (trained.chosen if trained else {}).items() if each[1] is not False]
        if picked:
            chosen = (_whole(f"{name} = {show_value(value)}") for name, value in picked)
            sentences.append(f"Auto chose {', '.join(chosen)}.")
        tips = [learner.example]
        if values.get("C") and learner.applies("C"):
            tips.append(
                "Many textbooks use λ (lambda), the strength of the penalty on large weights, in place of C. "
                f"Here λ = 1/C = {significant(1 / values['C'])}."
            )
        self._help.setText(" ".join(sentences))
        facts = [f"{name}: {value:,.4g}" for name, value in trained.facts.items()] if trained else []
        self._help.setToolTip(tip("\n".join([*tips, *facts])))
