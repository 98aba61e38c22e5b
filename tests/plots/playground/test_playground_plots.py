import csv
import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import hinge_loss, log_loss

from tests.learner_names import ON_POINTS
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.model.recipe import Recipe, build_recipe
from workbench.engine.teaching.playground.points import Points
from workbench.engine.teaching.playground.presets import PRESETS
from workbench.engine.teaching.playground.sources import preset_corpus
from workbench.engine.teaching.playground.training import Setup, train
from workbench.engine.workflows.evaluate import score_recipe
from workbench.plots.canvas.choices import Choices
from workbench.plots.output.export import render
from workbench.plots.playground.hidden import hidden_space_at, units_at
from workbench.plots.playground.losses import LOSSES
from workbench.plots.playground.network import diagram_at
from workbench.plots.playground.scene import scene_of
from workbench.plots.playground.views import PLAYGROUND_KINDS


def trained(preset, learner, **options):
    return train(PRESETS[preset].points(), Setup.of(learner, **options), Progress())


def known(curve):
    xy = np.column_stack(curve)
    return xy[np.isfinite(xy).all(axis=1)]


def test_the_margin_lines_and_slack_of_a_worked_example():
    points = Points.of("", [(-1, 0), (1, 0)], [0, 1])
    scene = scene_of(training := train(points, Setup.of("svm", C=0.25), Progress()), training.clamp(None))
    # Both duals stop at C, so w = (0.5, 0).
    assert np.allclose(np.abs(known(scene.margins)[:, 0]), 2, atol=1e-3)
    assert np.allclose(known(scene.regions.borders)[:, 0], 0, atol=1e-3)
    assert np.allclose(known(scene.slack), [(-1, 0), (-2, 0), (1, 0), (2, 0)], atol=1e-3)
    assert scene.vectors.tolist() == [0, 1]


def test_the_perceptrons_arrows_and_point():
    scene = scene_of(trained("four-points", "perceptron", bias=False), 4)
    assert (scene.arrows.before.tolist(), scene.arrows.after.tolist(), scene.visited) == (
        [1, 1],
        [0.75, 0.75],
        3,
    )


@pytest.mark.slow
@pytest.mark.parametrize("learner", ON_POINTS)
def test_every_learners_regions_are_its_predictions(learner):
    training = trained("three-classes", learner)
    scene = scene_of(training, training.clamp(None))
    regions, xy = scene.regions, training.points.xy
    height, width = regions.shading.shape[:2]
    columns = np.interp(xy[:, 0], regions.x_range, (0, width - 1)).round().astype(int)
    rows = np.interp(xy[:, 1], regions.y_range, (0, height - 1)).round().astype(int)
    # The blue channel tells the first three classes' colours apart.
    assert (regions.shading[rows, columns, 2] == np.array([0xDC, 0, 0x73])[scene.predicted]).mean() > 0.9


def test_losses_are_scikit_learns():
    margins, y = np.array([-2.0, 0.5, 3.0]), np.array([1, -1, 1])
    assert LOSSES["hinge"](margins).mean() == pytest.approx(hinge_loss(y, y * margins))
    assert LOSSES["logistic"](margins).mean() * np.log(2) == pytest.approx(
        log_loss(y, 1 / (1 + np.exp(-y * margins)))
    )
    assert (LOSSES["perceptron"](margins).tolist(), LOSSES["0-1"](margins).tolist()) == ([2, 0, 0], [1, 0, 0])


def test_a_straight_border_divides_xor_in_hidden_space():
    space = hidden_space_at(trained("xor", "mlp", hidden=4), -1, Progress())
    border = known(space.regions.borders)[:, 0]
    assert np.ptp(border) < 1e-3
    right = space.xy[:, 0] > border[0]
    assert (right == space.points.labels).all() or (right != space.points.labels).all()


def test_a_units_square_is_its_output():
    training = trained("xor", "mlp", hidden=(3, 30))
    units, network = units_at(training, -1, Progress()), training.steps[-1].parameters
    lower_right = np.tanh(np.array([3, -3]) @ network.weights[0] + network.biases[0])
    assert np.allclose(units.responses[0][:, 0, -1], lower_right)
    assert (units.sizes, len(units.responses[1])) == ([3, 30], 24)
    with pytest.raises(WorkbenchError, match="neural network"):
        units_at(trained("xor", "svm"), -1, Progress())


@pytest.mark.parametrize("kind", PLAYGROUND_KINDS, ids=lambda kind: kind.name)
def test_every_kind_exports(qapp, kind):
    corpus = preset_corpus(["preset:moons"])
    recipe = build_recipe(Recipe.default(corpus), learner="mlp", settings={"hidden": 3, "epochs": 5})
    figure = kind.draw(kind.compute(score_recipe(corpus, recipe, Progress()), Choices(), Progress()))
    header, rows = figure.table()
    assert {len(row) for row in rows} == {len(header)}
    assert b"Moons" in render(figure, "svg")


@pytest.mark.slow
def test_a_preset_from_the_command_line(tmp_path):
    words = ["plot", "preset:xor", "--kind", "playground", "--degree", "2", "--out", "xor.csv"]
    subprocess.run([sys.executable, "-m", "workbench", *words], cwd=tmp_path, check=True)
    rows = list(csv.DictReader((tmp_path / "xor.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 80 and all(row["label"] == row["predicted"] for row in rows)


def test_the_networks_diagram_adds_up():
    training = train(PRESETS["xor"].points(), Setup.of("mlp", hidden=(3, 2), epochs=20), Progress())
    diagram = diagram_at(training, -1, Progress(), point=5)
    values = training.points.xy[5]
    for layer, (weights, biases) in enumerate(zip(diagram.weights, diagram.biases, strict=True), 1):
        sums = values @ weights + biases
        values = np.tanh(sums) if layer < 3 else np.exp(sums) / np.exp(sums).sum()
        assert diagram.outputs[layer] == pytest.approx(values, abs=1e-5)
