"""Typing a text and seeing what a model makes of it. It needs no corpus."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from workbench.engine.base.number_format import probability, signed, significant
from workbench.engine.base.phrases import counted
from workbench.engine.corpus.marks import Span
from workbench.engine.explanation.evidence import Evidence
from workbench.engine.explanation.live_prediction import LiveResult, try_text
from workbench.engine.features.of_document import sentence_spans
from workbench.engine.learners.probabilistic.gaussian_bayes import Gaussians
from workbench.engine.model.classifier import Classifier
from workbench.engine.model.model import Model
from workbench.gui.state.jobs import Jobs
from workbench.gui.views.plot_card import PlotCard
from workbench.gui.views.sentence import SentenceViews
from workbench.gui.widgets.basic import Note, button, delayed, label, set_role, set_text_or_hide
from workbench.gui.widgets.cells import Row, Value, signed_cell
from workbench.gui.widgets.evidence_text import ShadingKey, evidence_marks, look
from workbench.gui.widgets.layouts import Card, ScrollPage, column, grow, row, splitter
from workbench.gui.widgets.table import Table
from workbench.gui.widgets.typing_box import TypingBox
from workbench.gui.widgets.wording import SUM_HELP
from workbench.plots.canvas.heat_map import HeatMapFigure
from workbench.plots.canvas.style import colour_of
from workbench.plots.canvas.text import one_line
from workbench.plots.kinds.filters import filter_map

_SLOW_MS = 1500
_PAUSE_MS = 30
_MOST_BOXES = 40
# In characters. An answer that is too long for large type is written smaller, and wraps.
_LONGEST_FIGURE, _LONGEST_ANSWER = 22, 150
_FEATURES_TO_COME = "Each feature that the model finds in the document will be listed here."
_BY_OCCLUSION = (
    "Each cell is how far the score falls when that word is left out. Words also work together, and one "
    "more row holds that part of the total."
)
_BY_WINDOWS = "Each filter's part of the score is shared among the words of the window that pooling kept."
_ONLY_BIAS = "No feature counts here. So each total is just the bias, which is a class's starting score."
_NO_FEATURES = "This model cannot split its score among the words. Choose a learner that can, such as svm."


class LivePrediction(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._model: Model | None = None
        self._palette: Sequence[str] = ()
        self._scales: dict[Classifier, float] = {}
        self._calibrating: Classifier | None = None
        self._values: dict[str, str] = {}
        self._boxes: dict[str, QLineEdit] = {}
        self.result: LiveResult | None = None
        self._pause = delayed(self, _PAUSE_MS, self._predict)
        # A user's template may never end on this text, and Cancel must then be there.
        self._slow = delayed(self, _SLOW_MS, lambda: self._jobs.reveal((id(self), "predict")))
        self.text = TypingBox()
        self.text.textChanged.connect(self._ask)
        self.text.target_clicked.connect(self._ask)
        self._lay_out()
        self.set_model(None)

    def _lay_out(self) -> None:
        self._key = ShadingKey()
        self._fields = ScrollPage("Fields", sideways=True)
        self.input_card = Card("Your document", grow(self.text), grow(self._fields), self._key)
        self.answer = label(role="figure", wrap=True)
        self.answer.setMinimumWidth(1)
        self.note = Note()
        self.classes = Table("Probabilities")
        self.sentence = SentenceViews(self)
        self.sentence.picked.connect(self._ask_about)
        tables = row(self.sentence.tokens, self.classes, spacing=32)
        answer = Card("Prediction", self.answer, self.note, grow(tables))
        self.features = Table("Active features by class")
        self._sum_note = Note()
        self.sum_button = button("Show the calculation", self._show_sum, "link", SUM_HELP)
        why = Card("Why", grow(self.features, 1000), self._sum_note, None, controls=[self.sum_button])
        self._left = splitter({self.input_card: 1000, answer: 1000}, vertical=True)
        self._for_sentences = False
        self.filters = PlotCard("Filters along the words", HeatMapFigure(), compact=True)
        right = splitter({why: 1000, self.sentence.lattice: 1000, self.filters: 1300}, vertical=True)
        self.setLayout(column(splitter({self._left: 1000, right: 1200})))

    def set_model(self, model: Model | None, classes: Sequence[str] = (), waiting: str = "") -> None:
        """Try this model, or show `waiting` if there is none. `classes` is the corpus's palette, if any."""
        self._stop()
        if model and model.has_sequences != self._for_sentences:
            self._for_sentences = model.has_sequences
            self._left.setSizes([500, 1500] if model.has_sequences else [1000, 1000])
        self._model, self._scales = model, {}
        self._explains = model is None or "contributions" in model.learner.shows
        self.features.setVisible(self._explains)
        self._show_nothing(waiting)
        if model is None:
            return
        self._palette = classes or model.classes
        self.text.takes_target = model.has_targets
        hint = ""
        if model.has_sequences:
            hint = " Click a token to see why it has its label."
        elif self.text.takes_target:
            hint = " Click a word, or type it as [[word]], to make it the target."
        self.text.setPlaceholderText(f"Type or paste a text.{hint}")
        self.text.setVisible(model.has_text)
        self._offer_fields(model.fields)
        self._ask()

    def show_document(
        self, text: str, target: Span | None = None, values: Mapping[str, str] | None = None
    ) -> None:
        self.text.show_text(text)
        self.text.set_target(target)
        self._values = {name: (values or {}).get(name, "") for name in self._values}
        for name, box in self._boxes.items():
            box.setText(self._values[name])
        self._ask()

    def _offer_fields(self, names: list[str]) -> None:
        self._fields.setVisible(bool(names))
        if names == list(self._values):
            return
        self._values = {name: self._values.get(name, "") for name in names}
        self._boxes, holder = {}, QWidget()
        form = QFormLayout(holder, verticalSpacing=3)
        form.setContentsMargins(0, 0, 0, 0)
        for name in names[:_MOST_BOXES]:
            box = self._boxes[name] = QLineEdit(self._values[name], placeholderText="missing")
            box.setAccessibleName(name)
            box.textEdited.connect(partial(self._set_value, name))
            form.addRow(label(one_line(name, 24)), box)
        if len(names) > _MOST_BOXES:
            form.addRow(label(f"and {len(names) - _MOST_BOXES:,} more fields", "muted"))
        self._fields.setWidget(holder)
        holder.setAutoFillBackground(False)
        self._fields.viewport().setAutoFillBackground(False)

    def _set_value(self, name: str, value: str) -> None:
        self._values[name] = value
        self._ask()

    def _ask(self) -> None:
        # An answer to an older text would shade the wrong words.
        self._jobs.cancel((id(self), "predict"))
        self._pause.start()

    def _ask_about(self, place: int) -> None:
        if self.result:
            evidence = self.result.evidence
            self.text.set_target(sentence_spans(evidence.text, evidence.target)[0][place])
            self._ask()

    def _stop(self) -> None:
        self._pause.stop()
        for job in ("predict", "calibrate"):
            self._jobs.cancel((id(self), job))

    def _predict(self) -> None:
        if (model := self._model) is None:
            return
        (text, target), values = self.text.read(), dict(self._values)
        if not model.has_text:
            text = ""
        if not (text.strip() or any(values.values())):
            self._show_nothing("The prediction appears here as you type.")
            return
        self._jobs.start(
            (id(self), "predict"),
            "Predicting",
            partial(try_text, model, text, target, values),
            self._show,
            lambda error: self._show_nothing(str(error)),
            silent=True,
        )
        self._slow.start()

    def _show_nothing(self, why: str) -> None:
        self.result = None
        self.sum_button.hide()
        self.answer.hide()
        set_text_or_hide(self.note, why)
        self._sum_note.setText(_FEATURES_TO_COME if self._explains else _NO_FEATURES)
        self.classes.clear()
        self.features.clear()
        self.sentence.show(None, ())
        self.filters.hide()
        self.text.mark(())
        self._key.clear()

    def _show(self, result: LiveResult) -> None:
        self.result, evidence = result, result.evidence
        whole = ": ".join(filter(None, (result.word, "; ".join(evidence.labels))))
        answer = evidence.tagging.headline if evidence.tagging else whole
        set_role(self.answer, "heading" if evidence.tagging or len(answer) > _LONGEST_FIGURE else "figure")
        self.answer.setText(one_line(answer, _LONGEST_ANSWER))
        self.answer.show()
        self.filters.setVisible(result.filters is not None)
        if result.filters:
            self.filters.show_data(filter_map(result.filters))
        self.sentence.show(evidence.tagging, self._palette)
        set_text_or_hide(self.note, " ".join(result.warnings))
        target = [(evidence.target, look("target"))] if evidence.target else []
        self.text.mark([*target, *evidence_marks(evidence, self._palette)])
        if self._explains:
            self.sum_button.setVisible(evidence.has_sum)
            self._key.explain(evidence, self._palette)
            self._show_features(evidence)
        self._show_probabilities()
        task, key = evidence.task, (id(self), "calibrate")
        if task not in self._scales and not (self._jobs.running(key) and self._calibrating is task):
            self._calibrating = task
            self._jobs.start(
                key, "Calibrating probabilities", task.calibration.scale, partial(self._calibrated, task)
            )

    def _show_sum(self) -> None:
        from workbench.gui.dialogs.sums import SumDialog

        if result := self.result:
            SumDialog(self, lambda _: result.evidence).show()

    def _calibrated(self, task: Classifier, scale: float) -> None:
        self._scales[task] = scale
        self._show_probabilities()

    def _show_probabilities(self) -> None:
        if self.result is None or self._model is None:
            return
        evidence, scheme = self.result.evidence, self._model.scheme
        scale, order = self._scales.get(evidence.task), np.argsort(-evidence.scores, kind="stable").tolist()
        known = self._model.chance_of_known_sense(evidence.task)
        shares = None if scale is None else known * scheme.probabilities(evidence.scores[None], scale)[0]

        def line(number: int) -> Row:
            class_id = order[number]
            name, score = evidence.task.classes[class_id], evidence.scores[class_id]
            colour = colour_of(name, self._palette)
            share = (
                Value("…", 0)
                if shares is None
                else Value(probability(shares[class_id]), 0, colour, shares[class_id])
            )
            return Value(name, colour=colour, bold=name in evidence.labels), share, signed_cell(score)

        header = ("its label", "probability") if evidence.tagging else ("class", "probability", "score")
        self.classes.fill(header, len(order), line)
        self.sentence.show_lattice(evidence.tagging, scale)

    def _show_features(self, evidence: Evidence) -> None:
        found, class_ids = evidence.explanation, np.argsort(-evidence.scores, kind="stable").tolist()
        strength = np.where(np.arange(len(evidence.weights)) < found.pinned, np.inf, np.abs(evidence.weights))
        order = np.argsort(-strength, kind="stable")
        own = found.contributions[found.pinned :]
        most = np.abs(own[np.isfinite(own)]).max(initial=1e-12)
        colours = [colour_of(found.classes[class_id], self._palette) for class_id in class_ids]

        def line(number: int) -> Row:
            if number < 2:
                name, sums = (("total", evidence.scores), ("bias", found.bias))[number]
                return (
                    Value(name, bold=not number),
                    Value("", 0),
                    *(signed_cell(sums[class_id]) for class_id in class_ids),
                )
            at = order[number - 2]
            parts = zip(found.contributions[at, class_ids].tolist(), colours, strict=True)
            cells = (Value(signed(part), part, colour, min(max(part / most, 0), 1)) for part, colour in parts)
            return evidence.named(at), Value(significant(found.values[at]), 0), *cells

        header = ("feature", "value", *(found.classes[class_id] for class_id in class_ids))
        self.features.fill(header, len(order) + 2, line, (0,) if len(class_ids) <= 3 else (), widest=190)
        self.features.setColumnHidden(1, bool(found.pinned))
        assert self._model is not None
        linear = self._model.recipe.learner.linear and not isinstance(evidence.task.parameters, Gaussians)
        how = " A feature adds its value multiplied by its learned weight." * linear
        if self.result and self.result.filters:
            self._sum_note.setText(_BY_WINDOWS)
            return
        if found.spans:
            self._sum_note.setText(_BY_OCCLUSION)
            return
        if not len(own):
            self._sum_note.setText(_ONLY_BIAS)
            return
        self._sum_note.setText(
            f"The model found {counted(len(own), 'feature')}. Those that best separate "
            f"“{evidence.label:.30}” from “{evidence.rival:.30}” come first. Each class's score starts "
            f"at its bias. Under each class's name, you see what each feature adds to that score.{how}"
        )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._ask()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._stop()
