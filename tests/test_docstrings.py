"""Every public name has a docstring that names its arguments and array shapes, with an example that runs."""

import doctest
import inspect
import re
from functools import cached_property
from pathlib import Path

import pytest

import workbench
from workbench.engine.features.templates import TEMPLATES

MANUAL = (Path(__file__).parents[1] / "docs" / "python.md").read_text(encoding="utf-8")
EXPORTS = [name for name in (*workbench.__all__, "TextClassifier") if name != "__version__"]
# The manual lists the public members of these classes. Of the others, every member is public.
PARTLY_PUBLIC = ("Corpus", "Model", "Run")


def listed_members(name):
    (row,) = re.findall(rf"^\| `{name}` \|.*", MANUAL, re.MULTILINE)
    return [*re.findall(r"`([a-z_0-9]+)", row), *re.findall(rf"^\| `{name}\.(\w+)", MANUAL, re.MULTILINE)]


def public_names():
    for name in EXPORTS:
        yield name
        if inspect.isclass(export := getattr(workbench, name)):
            for member in listed_members(name) if name in PARTLY_PUBLIC else vars(export):
                code = inspect.getattr_static(export, member, None)
                has_code = inspect.isfunction(code) or isinstance(
                    code, property | cached_property | classmethod
                )
                if has_code and not member.startswith("_"):
                    yield f"{name}.{member}"


def find(name):
    export, _, member = name.partition(".")
    found = getattr(workbench, export)
    return getattr(found, member) if member else found


# What `DocumentTemplate` implements for the engine.
PUBLIC = [
    name for name in public_names() if name not in ("DocumentTemplate.blocks", "DocumentTemplate.mentions")
]


def test_members_are_found():
    assert {"Corpus.from_texts", "Model.save", "Run.macro_f1", "TextClassifier.fit"} <= set(PUBLIC)


@pytest.mark.parametrize("name", PUBLIC)
def test_arguments_and_shapes_are_described(name):
    found = find(name)
    if name in PARTLY_PUBLIC:
        expected = [member for member in listed_members(name) if member in found.__dataclass_fields__]
    elif callable(found):
        signature = inspect.signature(found)
        expected = [argument for argument in signature.parameters if argument != "self"]
        assert "ndarray" not in str(signature.return_annotation) or "shape (" in found.__doc__
    else:
        expected = []
    described = re.findall(r"^ +(\w+): \S", found.__doc__ or "", re.MULTILINE)
    assert [argument for argument in expected if argument not in described] == []


@pytest.fixture
def templates_restored():
    before = set(TEMPLATES.names())
    yield
    for added in set(TEMPLATES.names()) - before:
        TEMPLATES.remove(added)


@pytest.mark.parametrize("name", ["workbench", *PUBLIC])
def test_the_example_runs(name, tmp_path, monkeypatch, templates_restored):
    monkeypatch.chdir(tmp_path)
    docstring = (workbench if name == "workbench" else find(name)).__doc__ or ""
    names = {"__name__": __name__, "workbench": workbench, "Path": Path}
    example = doctest.DocTestParser().get_doctest(docstring, names, name, None, None)
    assert any(step.want for step in example.examples), "no example that shows a result"
    assert doctest.DocTestRunner(verbose=False).run(example).failed == 0
