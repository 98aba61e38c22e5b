import shutil

import pytest

import workbench

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("documents")]


@pytest.fixture
def model(reviews):
    workbench.train(workbench.read(reviews), "naive-bayes", "words").save(
        path := reviews.with_name("a.wbmodel")
    )
    return path


def test_a_project_comes_before_a_model_and_must_be_alone(window, user, model, tmp_path):
    user.drop(model, tmp_path / "a.wbproject")
    user.settle()
    assert "Open it alone" in user.notices()
    assert not window.services.saved_model


def test_two_models_are_refused(window, user, model):
    user.drop(model, shutil.copy(model, model.with_stem("b")))
    user.settle()
    assert "one model at a time" in user.notices()
    assert not window.services.saved_model


def test_files_that_come_with_a_model_are_labelled(window, user, model, reviews):
    user.drop(reviews, model)
    user.settle()
    assert (window.state.project, len(window.tab("results").rows)) == (None, 120)


def test_a_sample_or_a_project_is_opened_even_with_a_model_in_view(window, user, model, tmp_path):
    project = tmp_path / "work.wbproject"
    for path in ("sample:word-order", project):
        user.open(model)
        assert window.services.saved_model
        before = window.state.project
        user.open(path)
        assert (window.services.saved_model, window.state.project is before) == (None, False)
        user.will_save(project)
        user.trigger("save-project")
        user.settle()
