"""The confusion matrix, ROC, precision-recall and calibration figures."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from sklearn.metrics import roc_auc_score

import workbench
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.experiment import Experiment
from workbench.engine.runs.run import run_recipe
from workbench.plots.canvas.choices import Choices
from workbench.plots.registry import PLOTS

KINDS = ("confusion", "roc", "precision-recall", "calibration")


def run_of(corpus, learner="svm", **settings):
    recipe = Recipe.default(corpus).with_templates(["words"]).with_learner(learner).with_settings(settings)
    return run_recipe(Experiment(corpus), recipe, Progress())


@pytest.fixture(scope="module")
def spam():
    return run_of(workbench.read("sample:spam"))


@pytest.fixture
def show(qtbot):
    def show(kind, run, **choices):
        figure = PLOTS[kind].draw(PLOTS[kind].compute(run, Choices(**choices), Progress()))
        qtbot.addWidget(figure)
        figure.resize(480, 380)
        figure.show()
        figure.grab()
        return figure

    return show


def test_the_roc_table_holds_the_curve_of_the_rarer_class(show, spam):
    header, rows = show("roc", spam).table()
    names, _, false_alarms, recall = zip(*rows, strict=True)
    assert set(names) == {"spam"} and header[2:] == ("false alarm rate", "recall")
    truth = roc_auc_score(spam.evaluation.truth, spam.evaluation.scores[:, 1])
    assert np.trapezoid(recall, false_alarms) == pytest.approx(truth)


@pytest.mark.qt_log_ignore("Mouse event .* not accepted")
def test_77_classes_lead_with_the_worst_pair_and_a_click_picks_its_cell(show, qtbot):
    class_ids = np.repeat(np.arange(77), 8)
    texts = [
        f"word{41 if class_id == 70 and n % 2 else class_id} {n}" for n, class_id in enumerate(class_ids)
    ]
    texts += [f"word41 extra{n}" for n in range(8)]
    run = run_of(
        Corpus.from_texts(texts, [f"<b>class {class_id:02}" for class_id in [*class_ids, *[41] * 8]])
    )
    figure = show("confusion", run)
    boxes = figure.cells.boxes()
    assert len(boxes) < 30**2 and list(boxes)[1] == (70, 41)
    assert len(list(figure.table()[1])) == 77
    with qtbot.waitSignal(figure.picked) as picked:
        at = figure.mapFromScene(figure.cells.mapToScene(boxes[70, 41].center()))
        qtbot.mouseClick(figure.viewport(), Qt.MouseButton.LeftButton, pos=at)
    assert picked.args[0].cell == (70, 41)


@pytest.mark.parametrize("kind", KINDS)
def test_infinite_and_constant_scores_give_finite_numbers(show, spam, kind):
    for run in (run_of(spam.corpus, "naive-bayes", alpha=0), run_of(spam.corpus, "majority")):
        numbers = [row[1:] for row in show(kind, run).table()[1]]
        assert numbers and np.isfinite(numbers).all()


@pytest.mark.parametrize("kind", KINDS)
def test_no_score_and_an_unknown_class_are_explained(show, spam, kind):
    with pytest.raises(WorkbenchError, match="trained on all its documents"):
        show(kind, run_of(spam.corpus, protocol="none"))
    with pytest.raises(WorkbenchError, match="Choose from: ham, spam"):
        show(kind, spam, classes=("eggs",))
