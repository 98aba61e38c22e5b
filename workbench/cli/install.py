"""`workbench install`."""

import sys
from typing import Annotated

from typer import Argument

from workbench.cli.flags import AsJson
from workbench.cli.output import print_json, showing_progress
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.extras import EXTRAS
from workbench.engine.workflows.installing import install, plan_install


def command(
    extra: Annotated[str, Argument(metavar="EXTRA", help=f"One of {', '.join(EXTRAS)}, or all.")],
    as_json: AsJson = False,
) -> None:
    """Install an extra, which is a set of optional libraries."""
    plan = plan_install(extra)
    if plan.missing:
        print(plan.describe(), file=sys.stderr)
    try:
        with showing_progress() as progress:
            install(plan, progress)
    except WorkbenchError as error:
        raise WorkbenchError(f"{error}\nTo install it yourself, run:\n{plan.command}") from error
    if as_json:
        print_json({"extra": extra, "added": list(plan.missing)})
    else:
        print(plan_install(extra).describe())
