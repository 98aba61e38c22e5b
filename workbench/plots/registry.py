"""Every kind of plot that a run has. A new one is a file and a line here."""

from workbench.engine.registry import Registry
from workbench.plots.calibration import CALIBRATION
from workbench.plots.confusion import CONFUSION
from workbench.plots.kind import PlotKind
from workbench.plots.tradeoffs import PRECISION_RECALL, ROC

PLOTS: Registry[PlotKind] = Registry(
    "plot",
    [CONFUSION, ROC, PRECISION_RECALL, CALIBRATION],
)
