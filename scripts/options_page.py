"""Write docs/options.md from the options' declarations: python scripts/options_page.py"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from workbench.engine.base.options import Configurable, show_value
from workbench.engine.corpus.splitting.splits import Protocol
from workbench.engine.features.settings import FeatureOptions
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.learners import LEARNERS
from workbench.engine.model.decision import Decision

PAGE = Path(__file__).parents[1] / "docs" / "options.md"
OPENING = """# Options

<!-- Made by scripts/options_page.py. -->
This page lists every option, with its default and what it does. You can set an option in three ways.

- **In the window,** use its control. Rest the pointer on the control to read the same help as here.
- **On the command line,** add `--set OPTION=VALUE`, as in `--set min-count=2`. For an option of one
  template, put the template's name first, as in `--set context.window=10`.
- **In Python,** give it as a keyword argument, with `_` in place of `-`, as in `min_count=2`.

A value of `auto` lets Workbench choose. The [glossary](glossary.md) defines the terms.

The address of a cluster is not one of these options, so it is never saved in a recipe or a project.
Give it with [`--scheduler`](cluster.md#use-it).
"""


def listed(kind: type[Configurable]) -> str:
    lines = []
    for each in kind.options().values():
        default = f"`{value}`" if (value := show_value(each.default)) else "empty"
        few = 0 < len(each.choices) < 10
        choices = f" The choices are `{'`, `'.join(each.choices)}`." if few else ""
        lines.append(f"- `{each.name}` (default: {default}). {each.help}{choices}\n")
    return "".join(lines)


def one_by_one(kinds: Iterable[Any]) -> str:
    """A heading for each built-in template or learner that has options."""
    return "\n".join(
        f"### {kind.title} (`{kind.name}`)\n\n{listed(kind)}"
        for kind in kinds
        if kind.__module__.startswith("workbench.") and kind.options()
    )


def page() -> str:
    sections = {
        "The split and the decision": (
            "These decide which documents a model is scored on, and how its scores become labels.",
            listed(Protocol) + listed(Decision),
        ),
        "All templates": (
            "These apply to every [template](features.md) that is switched on.",
            listed(FeatureOptions),
        ),
        "Each template": (
            "In the window, click the arrow beside a template to see its options.",
            one_by_one(TEMPLATES),
        ),
        "Learners": (
            "In the window, these are in the Model panel. [Learners](learners.md) explains each method.",
            one_by_one(LEARNERS),
        ),
    }
    return OPENING + "".join(
        f"\n## {title}\n\n{about}\n\n{options}" for title, (about, options) in sections.items()
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
