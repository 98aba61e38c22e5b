import csv

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit


def test_ticking_a_rule_shows_before_and_after_and_retrains(window, user, qtbot, tmp_path):
    with (tmp_path / "mail.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [(f"😀 word{n} item{n} ref{n}" + "\n> quoted" * (n % 2), "ab"[n % 2]) for n in range(60)]
        csv.writer(file).writerows([("text", "label"), *rows])
    user.open(tmp_path / "mail.csv")
    state, tab = window.state, window.show_tab("cleaning")
    user.settle()
    assert "Nothing is hidden" in tab.summary.text()
    assert state.run.accuracy == 1
    assert tab.score.text() == "With nothing hidden, the model scores 100.0% (cross-validation accuracy)."

    user.click(tab.boxes["quotes"])
    user.settle()
    visible = state.visible_rows()
    assert f"changes {(visible % 2).sum()} of {len(visible)}" in tab.summary.text()
    first, last = (tab.before.text.document().findBlockByNumber(at) for at in (0, 1))
    (mark,) = last.layout().formats()
    assert mark.format.fontStrikeOut() and not first.layout().formats()
    assert last.text()[mark.start : mark.start + mark.length] == "> quoted"
    assert tab.after.text.toPlainText() == tab.before.text.toPlainText().removesuffix("\n> quoted")
    assert state.run.accuracy < 0.9
    assert state.corpus.texts == [text for text, _ in rows]
    shown = set()
    for _ in range(40):
        qtbot.mouseClick(tab.later, Qt.MouseButton.LeftButton)
        shown.add(tab.before.text.toPlainText())
    assert shown == {rows[row][0] for row in visible if row % 2}

    typed = tab.patterns.findChild(QPlainTextEdit)
    qtbot.keyClicks(typed, r"(ref\d+")
    qtbot.waitUntil(tab.patterns.problem.isVisible)
    qtbot.keyClicks(typed, ")")
    qtbot.waitUntil(lambda: state.recipe.options.clean_patterns == (r"(ref\d+)",))
    user.settle()
    assert "ref" not in tab.after.text.toPlainText()
