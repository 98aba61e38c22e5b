"""Every kind of plot that a run has. A new one is a file and a line here."""

from workbench.engine.registry import Registry
from workbench.plots.kind import PlotKind

PLOTS: Registry[PlotKind] = Registry(
    "plot",
    [],
)
