import json
import zipfile

import pytest

import workbench
from workbench.engine.progress import Progress
from workbench.engine.project import Project
from workbench.engine.run import run_recipe


@pytest.fixture(scope="session")
def model():
    return workbench.train(workbench.read("sample:topics"), "maxent", ["words"])


@pytest.fixture
def started():
    """Makes a project of a corpus, with one quick run."""

    def start(corpus, templates=("words",), **details):
        project = Project.start(workbench.read(corpus) if isinstance(corpus, str) else corpus)
        project.recipe = project.recipe.with_templates(templates)
        project.add(run_recipe(project.experiment, project.recipe, Progress(), **details))
        return project

    return start


@pytest.fixture
def rewrite():
    """Changes a saved file's header in place, or swaps some of its members."""

    def change(path, edit=lambda header: None, members=()):
        with zipfile.ZipFile(path) as archive:
            contents = {name: archive.read(name) for name in archive.namelist()}
        header = json.loads(contents["workbench.json"])
        edit(header)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in {**contents, "workbench.json": json.dumps(header), **dict(members)}.items():
                archive.writestr(name, content)

    return change
