"""How precise the user wants each share to be."""

from workbench.engine.base.errors import WorkbenchError

USUAL_MARGIN = 0.03


def check_margin(margin: float) -> None:
    if not (isinstance(margin, int | float) and 0 < margin < 0.5):
        raise WorkbenchError(cure="{margin} takes a share above 0 and below 0.5, such as 0.03 for 3 points.")
