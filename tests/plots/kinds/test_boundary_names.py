import numpy as np
import pytest

from workbench.engine.base.progress import Progress
from workbench.engine.reading.read import ReadOptions, read_corpus
from workbench.engine.runs.project import Project
from workbench.engine.runs.run import run_recipe
from workbench.plots.canvas.choices import Choices
from workbench.plots.kinds.boundary import boundary


@pytest.mark.parametrize("sample", ["word-order", "topics", "serve"])
def test_each_name_stands_in_its_own_region(sample):
    project = Project.start(read_corpus([f"sample:{sample}"], ReadOptions(), Progress()))
    drawn = boundary(run_recipe(project.experiment, project.recipe, Progress()), Choices(), Progress())
    winners = drawn.plane.scores_at(np.array([tag[:2] for tag in drawn.tags])).argmax(axis=1)
    assert len(drawn.tags) >= 2
    assert [tag[2] for tag in drawn.tags] == [
        drawn.corpus.classes[drawn.plane.class_ids[at]] for at in winners
    ]
