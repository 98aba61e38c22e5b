"""One template in the features panel: its switch, figures, help, options and features."""

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QLabel, QSizePolicy, QToolButton, QWidget
from shiboken6 import isValid

from workbench.engine.base.errors import extra_in
from workbench.engine.base.number_format import significant
from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.worth import Worths
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.features.of_document import document_features
from workbench.engine.features.settings import FeatureSettings
from workbench.engine.features.templates.base import Preset, Template
from workbench.engine.model.recipe import INPUT_NAMES
from workbench.gui.dialogs.install_offer import InstallButton, offer_install
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import ElidedLabel, having, label, literal, set_role, tip
from workbench.gui.widgets.layouts import boxed, column, row
from workbench.gui.widgets.option_form import OptionForm
from workbench.gui.widgets.preset_list import PresetList
from workbench.gui.widgets.text_size import follow_font, scaled
from workbench.gui.widgets.wording import with_controls
from workbench.plots.canvas.text import excerpt

_MOST_LISTED = 12
_LONGEST_NAME = 34
_QUOTED = 30


def _wrapped(role: str) -> QLabel:
    made = label(role=role, wrap=True)
    policy = made.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    made.setSizePolicy(policy)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


class TemplateRow(QWidget):
    # A part that should be scrolled into view.
    revealed = Signal(QWidget)

    def __init__(self, state: AppState, kind: type[Template]) -> None:
        super().__init__()
        self._state = state
        # Keeps its options while it is switched off.
        self.template = kind()
        # Whether it can serve the corpus at all, and whether it is listed before "More" is clicked.
        self.offered = self.usual = True
        self._was_on = False
        self._asked: object = None
        self._answer = ""
        self._box = having(QCheckBox(literal(kind.title or kind.name)), objectName=f"template:{kind.name}")
        name = ElidedLabel(kind.name if kind.title.lower() not in ("", kind.name) else "", "muted")
        self._box.toggled.connect(self._switch)
        self._count, self._about_worth = label(role="muted"), _wrapped("")
        self._worth = having(label(role="muted"), objectName=f"worth:{kind.name}")
        self._worth.installEventFilter(self)
        self._help = _wrapped("muted")
        self._count.hide()
        self._about_worth.hide()
        self._arrow = having(
            QToolButton(), text="▸", checkable=True, accessibleName=f"Details of {kind.name}"
        )
        self._arrow.setObjectName(f"details:{kind.name}")
        self._arrow.setProperty("role", "arrow")
        follow_font(self, lambda: self._arrow.setFixedSize(scaled(18), self.fontMetrics().height() + 5))
        self._arrow.toggled.connect(self._unfold)
        self._arrow.clicked.connect(self._reveal_details)
        self._arrow.setToolTip(tip("Show what this template does, its options, and some of its features."))
        self._details: QWidget | None = None
        self._column = column(row(self._box, name, None, self._worth, self._arrow, spacing=6), spacing=2)
        self.setLayout(self._column)
        self._shown: object = None
        self._figures: object = None
        state.project_changed.connect(self._reset)
        state.extras_changed.connect(self._look_again)
        state.document_selected.connect(self._list_features)
        state.split_changed.connect(self._list_features)

    def _reset(self) -> None:
        self.template, self._was_on = type(self.template)(), False

    def _switch(self, on: bool) -> None:
        if on and offer_install(self, self._state, self._obstacle(), lambda: self._toggle(True)):
            # It stays off until its extra is there.
            self.show_recipe()
        else:
            self._toggle(on)

    def _toggle(self, on: bool) -> None:
        self._state.change_recipe(
            lambda recipe: (
                recipe.with_templates([*recipe.templates, self.template])
                if on
                else recipe.without(self.template.name)
            )
        )

    def _adopt(self, template: Template) -> None:
        self.template = template
        self._switch(True)

    def _about(self) -> str:
        example = self.template.example
        return self.template.help + (f"\nExample: {example}" if example else "")

    def _obstacle(self) -> str:
        # Remembered, since asking may search the disk for a library.
        template, corpus = asked = self.template, self._state.corpus
        if asked != self._asked:
            reason = template.unavailable(corpus) if corpus else None
            self._asked, self._answer = asked, f"{template.name} " + reason + "." if reason else ""
        return self._answer

    def _look_again(self) -> None:
        self._asked = None
        self.show_recipe()
        self._list_presets()

    def show_recipe(self) -> None:
        corpus, recipe = self._state.corpus, self._state.recipe
        active = recipe.template(self.template.name) if recipe else None
        self.template = active or self.template
        with QSignalBlocker(self._box):
            self._box.setChecked(active is not None)
        self._was_on |= active is not None
        # A toggle changes one row of some thirty, and the training shares the interpreter with this.
        kind = corpus and (corpus.targets is None, corpus.has_sequences)
        shown = (self.template, active, kind, recipe and recipe.learner, self._obstacle(), self._was_on)
        if shown == self._shown and not self._details:
            return
        self._shown = shown
        # A missing extra is no obstacle, since switching the template on offers to install it.
        obstacle = "" if extra_in(self._obstacle()) else with_controls(self._obstacle())
        unused = (
            f"{recipe.learner.title} reads {INPUT_NAMES[recipe.learner.reads]}, so it uses no template."
            if recipe and not recipe.learner.uses_templates
            else ""
        )
        self._box.setEnabled((active is not None or not obstacle) and not unused)
        self._box.setToolTip(tip(f"{self._about()}\n{unused or obstacle}".strip()))
        has_targets = corpus is not None and corpus.targets is not None
        for_tokens = self.template.only_for_tokens
        has_tokens = corpus is not None and corpus.has_sequences
        self.offered = active is not None or (
            has_tokens if for_tokens else has_targets or not self.template.needs_target
        )
        suits = for_tokens if has_tokens else self.template.needs_target == has_targets
        self.usual = self._was_on or self.template.file is not None or (not obstacle and suits)
        if self._details:
            if self._form.owner != self.template:
                self._form.show_owner(self.template)
            self._presets.show_values(self.template.values())
            self._list_features()

    def show_figures(self, count: int | None, worths: Worths | None, measure: str) -> None:
        name, about = self.template.name, ""
        if worths is None and (count, None) == self._figures:
            return
        self._figures = count, worths
        self._count.setText(
            "" if count is None else f"It finds {counted(count, 'feature')} in the training texts."
        )
        self._worth.clear()
        if worths and (worth := worths.templates.get(name)):
            self._worth.setText(worths.written(name))
            # A template that is merely poor on its own has a negative share too, but does no harm.
            idle = worth.within_noise or worth.share < 0 <= worth.added_last
            set_role(self._worth, "muted" if idle else "good" if worth.share > 0 else "bad")
            about = worths.in_words(name, measure)
        self._worth.setToolTip(tip(about))
        self._about_worth.setText(about)
        self._about_worth.setVisible(bool(about and self._details))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A click on the worth shows what is behind it."""
        if event.type() == QEvent.Type.MouseButtonRelease:
            self._arrow.toggle()
            if self._arrow.isChecked():
                # Once it has been laid out.
                QTimer.singleShot(100, self, lambda: self.revealed.emit(self._about_worth))
        return False

    def _reveal_details(self, shown: bool) -> None:
        """At the foot of the list they would open out of sight."""
        if shown:
            # Once they have been laid out.
            QTimer.singleShot(100, self, lambda: self.revealed.emit(self._help))

    def keep_listed(self) -> None:
        self._was_on = True

    def unfold(self) -> None:
        self._arrow.setChecked(True)

    def _unfold(self, shown: bool) -> None:
        self._arrow.setText("▾" if shown else "▸")
        if self._details is None:
            self._form = OptionForm(self.template)
            self._form.changed.connect(self._adopt)
            self._presets, self._install = PresetList(), InstallButton(self._state)
            self._presets.chosen.connect(self._take_preset)
            self._state.run_changed.connect(self._list_presets)
            self._state.split_changed.connect(self._list_presets)
            self._features = _wrapped("")
            self._features.setObjectName(f"features:{self.template.name}")
            self._help.setText(self._about())
            install = row(self._install, None)
            parts = (
                self._about_worth,
                self._help,
                self._count,
                self._presets,
                install,
                self._form,
                self._features,
            )
            self._details = boxed(column(*parts, spacing=4, margins=(20, 0, 0, 8)))
            self._count.show()
            self._about_worth.setVisible(bool(self._about_worth.text()))
            self._column.addWidget(self._details)
        self._details.setVisible(shown)
        self._list_presets()
        self._list_features()

    def _take_preset(self, values: dict[str, object]) -> None:
        self._adopt(self.template.with_values(values))
        self._presets.show_values(self.template.values())

    def _list_presets(self) -> None:
        template, corpus = self.template, self._state.corpus
        if corpus is None or not self._arrow.isChecked() or type(template).presets is Template.presets:
            return

        def show(presets: list[Preset]) -> None:
            if isValid(self):
                self._presets.fill(presets)
                self._install.show_for(next((each.obstacle for each in presets if each.obstacle), None))
                self._presets.show_values(self.template.values())

        self._state.jobs.start(
            ("presets", template.name),
            "Looking for models",
            lambda _: template.presets(corpus),
            show,
            lambda _: show([]),
        )

    def _list_features(self) -> None:
        state, template = self._state, self.template
        project, visible = state.project, state.visible_rows() if self._arrow.isChecked() else NO_ROWS
        if project is None or not len(visible):
            return
        if obstacle := self._obstacle():
            offer = (
                "It needs an optional part of Workbench (an extra). Switch it on, and Workbench offers to "
                "install that part."
            )
            self._features.setText(offer if extra_in(obstacle) else with_controls(obstacle))
            return
        if (template.requirements() or template.file) and not self._box.isChecked():
            # Listing them could start a download that nobody asked for, or a user's code that never ends.
            state.jobs.cancel(("features", template.name))
            self._features.setText("Switch it on to see its features.")
            return
        row = int(visible[0]) if state.selected_row is None else state.selected_row
        cache, settings = (
            project.experiment.cache,
            FeatureSettings((template,), options=project.recipe.options),
        )
        corpus = project.corpus
        passage = excerpt(corpus.texts[row], corpus.target(row), _QUOTED)
        heading = f"In “{passage}”" if passage else f"In document {corpus.ids[row][-24:]}"

        def work(progress: Progress) -> str:
            found = document_features(cache, settings, row, progress).get(template.name, {})
            lines = [
                (name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…")
                + ("" if value == 1 else f"  ({significant(value)})")
                for name, value in list(found.items())[:_MOST_LISTED]
            ]
            more = [f"and {len(found) - len(lines):,} more"] if len(found) > len(lines) else []
            return "\n".join([f"{heading}:" if found else f"{heading}: none", *lines, *more])

        def show(text: str) -> None:
            # A template file that is saved meanwhile replaces this row.
            if isValid(self):
                self._features.setText(text)

        state.jobs.start(
            ("features", template.name),
            "Listing features",
            work,
            show,
            lambda error: show(with_controls(error)),
        )
