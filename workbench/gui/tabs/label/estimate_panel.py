"""The column beside the labelling: how good the model is, the classes, and labelling the rest with it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from workbench.engine.base.errors import extra_in
from workbench.engine.base.number_format import in_points, percent
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.pool import checking_order
from workbench.engine.corpus.splitting.splits import HANDFUL
from workbench.engine.features.templates.embedding import vector_template
from workbench.engine.labelling.bulk import FRESH_CHECKS, needs_fresh_checks
from workbench.engine.labelling.estimate import CHECKS_AT_ONCE, Estimate, skipped_checks, verdict
from workbench.engine.labelling.suggestions import rest_labelled
from workbench.engine.model.codebook_recipe import with_meaning, without_meaning
from workbench.engine.model.metrics import ACCURACY
from workbench.gui.dialogs.classes import ClassesDialog
from workbench.gui.dialogs.install_offer import offer_install
from workbench.gui.dialogs.prompts import Question
from workbench.gui.state.app_state import AppState
from workbench.gui.state.edits import start_relabelling
from workbench.gui.state.labelling import LabellingState
from workbench.gui.tabs.label.language_model import SideBySideView
from workbench.gui.widgets.basic import Note, button, delayed, having, label, literal, set_role, tip
from workbench.gui.widgets.cells import Column, Value, count_cell
from workbench.gui.widgets.layouts import Card, boxed, column, grow, row
from workbench.gui.widgets.swatches import swatch
from workbench.gui.widgets.table import Table
from workbench.gui.widgets.text_size import fix_width
from workbench.plots.canvas.chart import ChartFigure
from workbench.plots.kinds.labelling import estimate_chart

_WIDTH = 300
_GAIN = (
    "It lets the model recognise words of similar meaning, and can halve the number of labels that you need."
)


def classes_in_order(corpus: Corpus) -> list[str]:
    """As they first appeared, so that a class keeps its number key."""
    return [*corpus.full_codebook.names, *([NONE] if NONE in corpus.class_counts else [])]


class EstimatePanel(QWidget):
    def __init__(self, state: AppState, beside: QWidget | None = None) -> None:
        super().__init__()
        self._state, self._labelling = state, state.part(LabellingState)
        self._names: list[str] = []
        self.vectors = having(QCheckBox("Use meaning, not only words"), objectName="use-vectors")
        self.vectors.clicked.connect(self._use_vectors)
        self.stand_in = Note()
        self.rest = button("Label the rest with the model", self._ask_about_rest)
        self.coverage, self.resume = Note(), button("Read the rest", self._labelling.resume, "link")
        middle = boxed(column(classes := self._classes(), *([beside] if beside else [])))
        classes.setVisible(beside is None)
        below = (self.vectors, self.stand_in, self.coverage, self.resume, self.rest)
        self.setLayout(column(self._quality(), grow(middle), *below))
        fix_width(self, _WIDTH)
        # After the next text is on the screen.
        self._soon = delayed(self, 0, self._show)
        labelling = self._labelling
        for signal in (
            state.corpus_changed,
            state.recipe_changed,
            labelling.reset,
            labelling.model_changed,
            labelling.curve_changed,
        ):
            signal.connect(self._soon.start)

    def _quality(self) -> Card:
        self.figure, self.interval = label(role="figure"), label(role="muted")
        self.how, self.verdict = Note(), label(wrap=True)
        self.curve, self._drawn = ChartFigure(), list[Estimate]()
        having(self.curve, minimumHeight=100, maximumHeight=124)
        self.check = button("", self._check)
        self.harm, self.remove = Note(), button("Remove it", self._labelling.remove_harm)
        for wrapped in (self.how, self.verdict, self.harm):
            # Or the card takes its height from a wider line than the column has.
            fix_width(wrapped, _WIDTH - 26)
        self.both = SideBySideView(self._state, _WIDTH - 26)
        score = row(self.figure, self.interval, None)
        return Card(
            "How good is the model?",
            score,
            self.how,
            self.both,
            self.curve,
            self.verdict,
            self.harm,
            self.remove,
            self.check,
        )

    def _classes(self) -> Card:
        self.table, self.total = Table("Classes so far"), Note()
        self.edit = button("Edit", self._edit, "link", "Describe, rename, merge or drop classes.")
        self.split = button(
            "Split a class",
            self._choose_class_to_split,
            "link",
            "Go through a class's texts again, to divide it into several classes.",
        )
        return Card("Classes", self.total, grow(self.table), controls=[self.split, self.edit])

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show()

    def _show(self) -> None:
        corpus, recipe = self._state.corpus, self._state.recipe
        if corpus is None or recipe is None or not self.isVisible():
            return
        self.setEnabled(self._labelling.ready)
        self._show_quality(corpus)
        self._show_classes(corpus)
        quick = recipe.without_cost(corpus).learner
        self.stand_in.setVisible(recipe.learner.costly)
        self.stand_in.setText(
            f"{recipe.learner.title} is too slow for labelling, so {quick.title} is used here."
        )
        template = vector_template(corpus)
        missing = template.unavailable(corpus)
        self.vectors.setVisible(not missing or bool(extra_in(missing)))
        self.vectors.setChecked(recipe.template(template.name) is not None)
        self.vectors.setToolTip(
            tip(
                f"{_GAIN} It also improves the themes and the choice of texts. The first time, it "
                "downloads 90 MB."
            )
        )
        ready = session.ready if (session := self._labelling.session) else None
        self.coverage.setVisible(ready is not None)
        self.resume.setVisible(ready is not None and self._labelling.paused)
        if ready is not None:
            self.coverage.setText(
                f"So far the model has read {len(ready):,} of {len(self._labelling.visible):,} texts."
            )
        # One button leads at a time: first the check, and then labelling the rest.
        curve = self._labelling.curve
        measured = bool(curve) and (len(curve[-1].evaluation) >= HANDFUL or not self.check.isEnabled())
        measurable = self._labelling.predictions is not None and not measured and self.check.isEnabled()
        set_role(self.check, "primary" if measurable else "")
        set_role(self.rest, "primary" if measured else "")
        unlabelled = len(corpus) - len(corpus.labelled) + len(corpus.labelled_by(origins.MODEL))
        self.rest.setEnabled(self._labelling.predictions is not None and unlabelled > 0)

    def _show_quality(self, corpus: Corpus) -> None:
        curve, pool, checked = (
            self._labelling.curve,
            checking_order(corpus, self._labelling.pool),
            corpus.checks,
        )
        left = min(len(pool) - len(checked), CHECKS_AT_ONCE)
        self.check.setText(
            f"Check {left} {'more ' if len(checked) else ''}at random"
            if left > 0
            else "No texts are left to check"
        )
        self.check.setEnabled(left > 0)
        self.check.setVisible(len(pool) > 0)
        harm = self._labelling.harm
        self.harm.say(harm.describe() if harm else "", "bad")
        for part in (self.harm, self.remove):
            part.setVisible(harm is not None)
        compared = self.both.show_checks(curve[-1].evaluation if curve else None)
        for figure in (self.figure, self.interval):
            figure.setVisible(not compared)
        self.curve.setVisible(len(curve) > 1 and not (harm or compared))
        self.verdict.setVisible(bool(curve) and not harm)
        if not curve:
            self.figure.setText("Not checked yet")
            self.interval.clear()
            self.how.setText(self._why_unmeasured(len(pool), len(checked)))
            return
        if curve is not self._drawn:
            self._drawn = curve
            self.curve.set_data(estimate_chart(curve))
        measured = curve[-1].evaluation
        low, high, count = *measured.interval, len(measured)
        skipped = skipped_checks(corpus, pool)
        self.figure.setText(percent(measured.accuracy, 0))
        self.interval.setText(f"right, probably {in_points(low, 0)}% to {in_points(high, 0)}%")
        self.how.setText(
            f"Measured on {'only ' if count < HANDFUL else ''}{counted(count, 'random text')} "
            "that it never learns from."
            + (f" You skipped {skipped}, so this may be too high." if skipped else "")
            + f" Its {measured.main.metric.title} is {measured.main.written}."
            * (measured.main.metric != ACCURACY)
        )
        spent = self._state.project and needs_fresh_checks(self._state.project.experiment)
        self.verdict.setText(FRESH_CHECKS if spent else verdict(curve))

    def _why_unmeasured(self, pool: int, checked: int) -> str:
        found = self._labelling.predictions
        if checked:
            return "Your checks will measure the model once it has two classes to learn from."
        if pool and found and not len(found.corpus.learnable):
            count = min(pool, CHECKS_AT_ONCE)
            return (
                f"The model knows only your codebook. Label {count} random texts to see how often it is "
                "right."
            )
        if pool:
            return (
                "To find out, first name your classes. Then label some random texts without seeing the "
                "model's answer."
                if found is None
                else "To find out, label some random texts without seeing the model's answer."
            )
        return (
            "Random checks need unlabelled texts, and this corpus has too few. See the model's score in "
            "the Train workspace."
        )

    def _show_classes(self, corpus: Corpus) -> None:
        predictions, names = self._labelling.predictions, classes_in_order(corpus)
        guessed = predictions.counts() if predictions else {}
        scale = len(corpus) / max(len(predictions or ()), 1)
        own = corpus.labelled_by(*origins.BY_PEOPLE)
        counts = dict(zip(corpus.classes, corpus.counts_in(own).tolist(), strict=True))

        def in_all(line: int) -> Value:
            count = round(scale * guessed.get(names[line], 0))
            return Value(f"{count:,}" if guessed else "", count)

        columns = [
            Column(
                "class",
                lambda line: Value(names[line], icon=swatch(corpus.palette.index(names[line]))),
                stretch=True,
                elide=Qt.TextElideMode.ElideMiddle,
                tooltip=lambda line: f"{names[line]}\n{corpus.codebook[names[line]].description}".strip(),
            ),
            Column(
                "by you", lambda line: count_cell(counts[names[line]]), 52, help="Labels that a person gave."
            ),
            Column(
                "by model", in_all, 68, help="Roughly how many of all the texts the model would put in it."
            ),
        ]
        self.table.show_columns(columns, len(names), in_place=names == self._names and bool(names))
        self._names = names
        others = len(corpus.labelled) - len(own)
        rest = f"; {others:,} more by rules or models" if others else ""
        self.total.setText(f"{len(own):,} of {len(corpus):,} labelled{rest}")
        for link in (self.edit, self.split):
            link.setEnabled(bool(names))

    def _check(self) -> None:
        self._state.tab_wanted.emit("one_by_one")
        self._labelling.check_wanted.emit()

    def _edit(self) -> None:
        if corpus := self._state.corpus:
            ClassesDialog(self.window(), self._state, corpus).open()

    def _choose_class_to_split(self) -> None:
        def split(name: str) -> None:
            self._state.tab_wanted.emit("one_by_one")
            self._labelling.split_wanted.emit(name)

        menu = QMenu(self)
        for name in self._names:
            menu.addAction(literal(name), partial(split, name))
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(self.split.mapToGlobal(self.split.rect().bottomLeft()))

    def _use_vectors(self, on: bool) -> None:
        if corpus := self._state.corpus:
            missing = vector_template(corpus).unavailable(corpus)
            if on and offer_install(self, self._state, missing, lambda: self._use_vectors(True)):
                self.vectors.setChecked(False)
                return
            self._state.change_recipe(lambda old: with_meaning(old, corpus) if on else without_meaning(old))

    def _ask_about_rest(self) -> None:
        if (project := self._state.project) is None:
            return
        experiment, recipe = project.experiment, project.recipe
        visible, pool = self._labelling.visible, self._labelling.pool
        quality = "To learn how many will be right, check some texts at random first."
        if curve := self._labelling.curve:
            low, high = (percent(each, 0) for each in curve[-1].evaluation.interval)
            quality = f"Probably {low} to {high} of these labels will be right."
        text = (
            f"The model will label every text that has no label yet. {quality}\n\nThese labels are marked as "
            "the model's. It does not learn from them, and they count in no score. To save them in a file, "
            "choose Corpus > Export the corpus."
        )

        def work(progress: Progress) -> Relabelling:
            return rest_labelled(experiment, recipe, visible, pool, progress)

        def start() -> None:
            start_relabelling(self._state, experiment.corpus, "label the rest with the model", work)

        Question(self.window(), "Label the rest", text, "Label the rest", start).open()
