"""The dialog that chooses how documents are held out."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QFormLayout, QSpinBox, QWidget

from workbench.engine.corpus.splitting.splits import METHODS, Protocol
from workbench.engine.model.decision import Decision
from workbench.engine.model.recipe import SEED, Recipe
from workbench.gui.dialogs.prompts import Question
from workbench.gui.state.app_state import AppState
from workbench.gui.widgets.basic import Choice, Note, having, label, tip
from workbench.gui.widgets.layouts import row
from workbench.gui.widgets.text_size import scaled

_TITLES = {
    "auto": "Automatic",
    "hold-out": "One validation set (hold-out)",
    "k-fold": "Cross-validation (k-fold)",
    "k-fold-all": "Cross-validation, with no test set",
    "none": "Train on everything, with no score",
}
_PURPOSE = (
    "A fair score needs texts that the model did not learn from, so Workbench keeps some texts out of "
    "training. Copies of a text always stay in the same set."
)
_OPENING = (
    "If your change moves texts into or out of the test set, that counts as opening the test set. "
    "Workbench records it, and reports show it."
)


def _spin(name: str, value: int, low: int, high: int, suffix: str = "") -> QSpinBox:
    box = QSpinBox(minimum=low, maximum=high, suffix=suffix)
    box.setFixedWidth(scaled(90))
    return having(box, objectName=name, value=value)


def ask_protocol(state: AppState, parent: QWidget) -> None:
    corpus, recipe = state.corpus, state.recipe
    if corpus is None or recipe is None:
        return
    protocol = recipe.protocol
    # A file named test.csv, opened alone, is the whole corpus.
    supplied = parts if len(parts := set(corpus.parts or ())) > 1 else set()
    own = {"auto": "The corpus's own split"} if supplied else {}
    # What "Automatic" comes to is known only while it is in force.
    automatic = state.split if protocol.protocol == "auto" else None
    method = Choice("Method", [((_TITLES | own)[name], name) for name in METHODS])
    method.setObjectName("method")
    method.show_value(protocol.protocol)
    about, train = Note(), label()
    train.setFixedWidth(scaled(90))
    about.setMinimumHeight(3 * about.fontMetrics().lineSpacing())
    dev, test = _spin("dev", protocol.shares[1], 0, 49, "%"), _spin("test", protocol.shares[2], 0, 50, "%")
    folds, seed = _spin("folds", protocol.folds, 2, 1000), _spin("seed", recipe.seed, 0, int(SEED.high))
    seed.setToolTip(tip(f"{SEED.help} The test set stays the same for every seed."))
    group, vote = (
        Choice(name, [("nothing", ""), *((f, f) for f in corpus.fields)]).shrinkable()
        for name in ("Group", "Vote")
    )
    for choice, name, value, option in (
        (group, "group", protocol.group, Protocol.option_named("group")),
        (vote, "vote", recipe.decision.vote, Decision.option_named("vote")),
    ):
        choice.setObjectName(name)
        choice.show_value(value)
        choice.setToolTip(tip(option.help))
    near = having(QCheckBox("Keep near copies in the same set too"), objectName="near-copies")
    near.setChecked(protocol.near_copies)
    near.setToolTip(
        tip(
            "Near copies are texts that are almost the same, such as one message sent with different phone "
            "numbers. Data > Health lists them."
        )
    )

    def show() -> None:
        chosen = method.currentData()
        about.setText(METHODS[chosen])
        validates, has_folds = chosen in ("auto", "hold-out"), chosen not in ("hold-out", "none")
        if chosen == "auto" and automatic is not None and automatic.pairs:
            validates, has_folds = "dev" not in supplied and not automatic.folds, bool(automatic.folds)
        seals = Protocol(chosen).seals
        applies: dict[QWidget, bool] = {
            train: not (seals and supplied),
            dev: validates,
            test: seals and "test" not in supplied,
            folds: has_folds,
        }
        for box, shown in applies.items():
            form.setRowVisible(rows[box], shown)
        train.setText(f"{100 - sum(box.value() for box in (dev, test) if applies[box])}%")
        dialog.adjustSize()

    def chosen(old: Recipe) -> Recipe:
        shares = (100 - dev.value() - test.value(), dev.value(), test.value())
        new = Protocol(
            method.currentData(), shares, folds.value(), group.currentData() or "", near.isChecked()
        )
        return replace(old, protocol=new, seed=seed.value()).with_settings({"vote": vote.currentData() or ""})

    for signal in (method.currentIndexChanged, dev.valueChanged, test.valueChanged):
        signal.connect(lambda *_: show())
    form, rows = QFormLayout(), dict[QWidget, int]()
    form.addRow("Method", method)
    form.addRow("", about)
    for title, box, meaning in (
        ("Training set", train, "The model learns from these texts."),
        ("Validation set", dev, "Each run is scored on these texts."),
        ("Test set", test, "These stay hidden until the final test."),
        ("Parts", folds, "Cross-validation scores each part (fold) in turn."),
        ("Random seed", seed, "Another number gives another random draw."),
    ):
        if box is not train:
            box.setAccessibleName(title)
        rows[box] = form.rowCount()
        form.addRow(title, row(box, label(meaning, "muted"), None))
    for title, control, applies in (
        ("Keep together by", group, corpus.fields),
        ("", near, corpus.has_text),
        (
            "One sense per discourse:\nvote within",
            vote,
            recipe.decision.vote or (corpus.has_senses and corpus.fields),
        ),
    ):
        form.addRow(title, control)
        form.setRowVisible(control, bool(applies))
    dialog = Question(
        parent,
        "How to split the corpus",
        _PURPOSE,
        "Apply",
        lambda: state.change_recipe(chosen),
        form,
        Note(_OPENING),
    )
    dialog.setMinimumWidth(scaled(540))
    show()
    dialog.open()
