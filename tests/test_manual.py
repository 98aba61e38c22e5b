"""Every command and Python example of the manual runs, page by page in an empty folder."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest

from workbench.cli import COMMANDS
from workbench.cli.dispatch import dispatch
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.labelling.suggestions import SUGGESTIONS
from workbench.engine.learners import LEARNERS
from workbench.engine.reading.formats import READERS
from workbench.plots.registry import PLOTS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    for language, code in EXAMPLE.findall(text_of(page)):
        if language == "python":
            yield code
        else:
            for line in code.replace("\\\n", " ").splitlines():
                if line.startswith("workbench "):
                    yield shlex.split(line, comments=True)[1:]


@pytest.fixture
def registries_restored():
    before = [(registry, registry.names()) for registry in (READERS, TEMPLATES, LEARNERS, PLOTS, SUGGESTIONS)]
    yield
    for registry, names in before:
        for added in set(registry.names()) - set(names):
            registry.remove(added)


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
@pytest.mark.slow
def test_the_examples_run(page, tmp_path, monkeypatch, capsys, qapp, registries_restored):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    module = type(sys)("manual_page")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for example in examples(page):
        if isinstance(example, str):
            exec(compile(example, page.name, "exec"), vars(module))
            continue
        arguments, target = (example[:-2], example[-1]) if example[-2:-1] == [">"] else (example, None)
        capsys.readouterr()
        assert arguments[0] in COMMANDS or arguments[0].startswith("-"), "this would open the window"
        assert dispatch(arguments) == 0, f"{shlex.join(example)}: {capsys.readouterr().err}"
        if target:
            Path(target).write_text(capsys.readouterr().out, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_exist(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text_of(page), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text_of(PAGES[0])] == []


def test_the_page_of_options_is_what_their_declarations_give():
    made = runpy.run_path(str(ROOT / "scripts" / "options_page.py"))
    assert text_of(made["PAGE"]) == made["page"](), "run python scripts/options_page.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_link_to_a_section_finds_it(page):
    def anchors(other):
        headings = re.findall(r"^#+ (.*)", text_of(other), flags=re.MULTILINE)
        return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}

    links = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", text_of(page))
    assert [link for link in links if link[1] not in anchors(page.parent / (link[0] or page.name))] == []


def test_every_picture_is_shown_on_some_page():
    shown = "".join(map(text_of, PAGES))
    assert [each.name for each in (ROOT / "docs" / "images").iterdir() if each.name not in shown] == []
