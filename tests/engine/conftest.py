import json
import zipfile

import pytest

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.reading.read import ReadOptions, read_corpus
from workbench.engine.runs.project import Project
from workbench.engine.runs.run import run_recipe


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def read(write):
    def read(name, content, *, labelled=True, like=None, **options):
        return read_corpus([write(name, content)], ReadOptions(**options), labelled=labelled, like=like)

    return read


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
