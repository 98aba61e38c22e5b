"""A costly learner starts only when it is asked for, and what it learnt is kept."""

import json
from dataclasses import replace

import pytest

import workbench
from tests.tiny_encoder import reviews
from workbench.cli.dispatch import dispatch
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.comparison.all_learners import train_all
from workbench.engine.comparison.curves import option_curve, size_curve
from workbench.engine.labelling.suggestions import predict_visible
from workbench.engine.learners.cost import NotAsked, agree
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs import kept_models
from workbench.engine.runs.held_out import held_out_probabilities
from workbench.engine.runs.project import Project
from workbench.engine.runs.run import run_recipe
from workbench.engine.storage.project_file import load_project, save_project
from workbench.engine.tuning.tune import plan_tuning
from workbench.plots.canvas.choices import Choices
from workbench.plots.registry import PLOTS


@pytest.fixture
def project(costly_learner):
    made = Project.start(reviews())
    made.recipe = made.recipe.with_learner("dear").with_settings({"protocol": "hold-out"})
    return made


def trained(project, **settings):
    run = run_recipe(project.experiment, project.recipe.with_settings(settings), Progress(), consent=agree)
    return project.add(run).run


def test_it_is_refused_with_its_cost_until_the_user_agrees(project, costly_learner):
    with pytest.raises(NotAsked) as refused:
        run_recipe(project.experiment, project.recipe.with_settings({"protocol": "k-fold"}), Progress())
    job = refused.value.job
    # Five folds, and the model that is shown and exported.
    assert (job.title, job.models) == ("Dear learner", 6) and not costly_learner.fits
    said = job.cost(Progress()).in_words()
    assert said == "About 12 min, and 1.5 GB of memory on this computer. It counts letters."
    assert trained(project, protocol="k-fold").accuracy > 0.5 and len(costly_learner.fits) == 6


@pytest.mark.parametrize("protocol", ["hold-out", "k-fold"])
def test_no_plot_or_export_trains_it_again(project, costly_learner, protocol, tmp_path):
    run = trained(project, protocol=protocol)
    fits, drawn = list(costly_learner.fits), set()
    # An edit frees the models of other learners.
    project.edit(project.corpus.take(range(200)), "drop some")
    for kind in (each for each in PLOTS if each.routine):
        try:
            kind.compute(run, Choices(), Progress())
        except WorkbenchError:
            continue
        drawn.add(kind.name)
    run.model(Progress()).save(tmp_path / "dear.wbmodel")
    assert held_out_probabilities(run, run.evaluation, Progress()).sum(axis=1) == pytest.approx(1)
    assert {"confusion", "calibration"} <= drawn and "learning-curve" not in drawn
    assert costly_learner.fits == fits


def test_a_change_of_threshold_or_main_score_uses_the_model_that_is_kept(project, costly_learner):
    first = trained(project)
    again = run_recipe(
        project.experiment, project.recipe.with_settings({"main-score": "macro-f1"}), Progress()
    )
    assert len(costly_learner.fits) == 1 and again.accuracy == first.accuracy
    with pytest.raises(NotAsked):
        run_recipe(project.experiment, project.recipe.with_settings({"effort": 3}), Progress())


def test_train_all_tuning_and_labelling_go_on_without_it(project, costly_learner):
    experiment, recipe = project.experiment, project.recipe

    def its_entry(*earlier):
        entries = train_all(experiment, recipe.with_templates(["words"]), Progress(), earlier)
        return next(each for each in entries if each.recipe.learner.name == "dear")

    plan = plan_tuning(experiment, recipe, Progress())
    assert plan.start.learner.name == "svm" and "too slow to tune" in plan.warnings[0]
    found = predict_visible(experiment, recipe, experiment.split(recipe, Progress()).train, Progress())
    assert found.model.learner.name == "svm"
    assert "Not started" in its_entry().problem and not costly_learner.fits
    run = trained(project)
    assert its_entry(run).run is run and run.size == 3 * 26 * 8 and len(costly_learner.fits) == 1


def test_curves_are_drawn_on_request_and_reuse_the_runs_own_model(project, costly_learner):
    run, jobs = trained(project), []
    for draw in (
        lambda *more: size_curve(run, "", run.metric, Progress(), *more),
        lambda *more: option_curve(run, "", "effort", run.metric, Progress(), *more),
    ):
        costly_learner.fits.clear()
        with pytest.raises(NotAsked):
            draw()
        curve = draw(jobs.append)
        assert jobs[-1].models == len(costly_learner.fits) == len(curve.x) - 1
        assert run.accuracy in curve.held[run.metric] and draw() is curve
    chart = PLOTS["learning-curve"].compute(run, Choices(), Progress())
    assert "svm" in chart.caption and "validation, svm" in [line.label for line in chart.panels[0].series]


def test_a_declined_refit_does_not_open_the_test_set(project):
    run = trained(project)
    with pytest.raises(NotAsked):
        run.full_model(Progress())
    assert not project.openings
    assert run.full_model(Progress(), agree).tasks[""].documents == 300 and len(project.openings) == 1


def test_a_project_finds_its_models_again_or_says_that_they_are_gone(
    project, costly_learner, kept_folder, tmp_path
):
    run, texts = trained(project), ["a great film", "so dull"]
    save_project(project, path := tmp_path / "dear.wbproject", Progress())
    again = load_project(path, Progress())[0].records[0].run
    assert again.model(Progress()).scores(texts).tolist() == run.model(Progress()).scores(texts).tolist()
    assert (again.size, again.obstacles, len(costly_learner.fits)) == (run.size, [], 1)
    (file,) = kept_folder.iterdir()
    file.write_bytes(file.read_bytes()[:100])
    again = load_project(path, Progress())[0].records[0].run
    with pytest.raises(NotAsked):
        again.model(Progress())
    assert "not on this computer" in again.obstacles[0] and again.accuracy == run.accuracy


def test_a_command_exports_a_projects_model_without_training_it_again(project, costly_learner, tmp_path):
    trained(project)
    save_project(project, path := tmp_path / "dear.wbproject", Progress())
    assert dispatch(["train", str(path), "--out", str(tmp_path / "dear.wbmodel")]) == 0
    assert (
        workbench.load_model(tmp_path / "dear.wbmodel").learner.name == "dear"
        and len(costly_learner.fits) == 1
    )


def test_only_other_projects_models_make_way(project, kept_folder, monkeypatch):
    kept_folder.mkdir()
    (old := kept_folder / f"{'0' * 32}-0.wbmodel").write_bytes(b"x" * 1000)
    monkeypatch.setattr(kept_models, "BUDGET_BYTES", 1)
    runs = [trained(project, effort=effort) for effort in (1, 2, 3)]
    assert not old.exists() and [run.obstacles for run in runs] == [[]] * 3


def test_with_nowhere_to_write_the_model_stays_in_memory(project, costly_learner, kept_folder):
    kept_folder.write_text("not a folder")
    run = trained(project)
    project.edit(replace(project.corpus, name="other"), "rename")
    assert run.model(Progress()).classes and len(costly_learner.fits) == 1


def test_a_command_prints_the_cost_and_goes_ahead_but_never_trains_it_many_times(
    costly_learner, capsys, tmp_path
):
    assert dispatch(["train", "sample:spam", "--learner", "dear", "--split", "70/15/15", "--json"]) == 0
    printed = capsys.readouterr()
    assert "Dear learner: About 2 min" in printed.err and json.loads(printed.out)["evaluated"]
    plot = [
        "plot",
        "sample:spam",
        "--kind",
        "boundary",
        "--compare",
        "dear",
        "--out",
        str(tmp_path / "b.png"),
    ]
    assert dispatch(plot) == 2 and "reads raw text" in capsys.readouterr().err
    for command in (["ablate", "--learners", "dear"], ["simulate", "--labels", "20", "--learner", "dear"]):
        assert dispatch([command[0], "sample:spam", *command[1:]]) == 2
        assert "slow" in capsys.readouterr().err
    assert len(costly_learner.fits) == 1


def test_python_names_its_learner_and_so_needs_no_consent(costly_learner):
    model = workbench.train(corpus := reviews(), "dear")
    assert model.predict_proba(["great"]).shape == (1, 3) and costly_learner.fits == [300]
    assert Recipe.default(corpus).with_learner("dear").without_cost(corpus) == Recipe.default(corpus)
