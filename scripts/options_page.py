"""Write docs/options.md from the options' declarations: python scripts/options_page.py"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from workbench.engine.base.options import Configurable, show_value
from workbench.engine.corpus.splitting.splits import Protocol
from workbench.engine.features.settings import FeatureOptions
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.learners import LEARNERS
from workbench.engine.model.decision import Decision

PAGE = Path(__file__).parents[1] / "docs" / "options.md"
OPENING = """# Options

<!-- Made by scripts/options_page.py. -->
Set one in the window, with `--set OPTION=VALUE`, or in Python with `_` for `-`. A template's is
`TEMPLATE.option`. Defaults are in brackets.

The address of a cluster is not one of these options, so no recipe or project holds it.
See [`--scheduler`](cluster.md#use-it).
"""


def listed(kinds: Iterable[type[Configurable]], *, named: bool) -> Iterator[str]:
    """An option that several declare alike stands once."""
    owners: dict[tuple[str, str, tuple[str, ...]], dict[str, list[str]]] = {}
    for kind in kinds:
        if kind.__module__.startswith("workbench."):
            for each in kind.options().values():
                by_default = owners.setdefault((each.name, each.help, each.choices), {})
                by_default.setdefault(show_value(each.default) or "none", []).append(
                    getattr(kind, "name", "")
                )
    for (name, help, choices), by_default in owners.items():
        whose = "; ".join(
            f"{', '.join(names)}: {value}" if named else value for value, names in by_default.items()
        )
        values = f" One of `{'`, `'.join(choices)}`." if choices and len(choices) < 10 else ""
        yield f"- `{name}` ({whose}). {help}{values}"


def page() -> str:
    sections = {
        "The split and the decision": listed([Protocol, Decision], named=False),
        "All templates": listed([FeatureOptions], named=False),
        "Each template": listed(TEMPLATES, named=True),
        "Learners": listed(LEARNERS, named=True),
    }
    return OPENING + "".join(
        f"\n## {title}\n\n" + "\n".join(lines) + "\n" for title, lines in sections.items()
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
