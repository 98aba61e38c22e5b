"""The templates of HTML pages, in which users' text stays text."""

from typing import Any

from workbench.engine.base.messages import Message, as_flag, worded
from workbench.engine.base.number_format import in_points, percent
from workbench.engine.base.paths import bundled


def page_template(name: str) -> Any:
    import jinja2

    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # A report is reproduced by its commands, so its cures name their flags.
        finalize=lambda value: worded(value, as_flag) if isinstance(value, Message) else value,
    )
    environment.filters |= {"count": "{:,}".format, "percent": percent, "in_points": in_points}
    return environment.from_string((bundled("resources") / f"{name}.html.jinja").read_text(encoding="utf-8"))
