"""Every kind of plot that a run has. A new one is a file and a line here."""

from workbench.engine.registry import Registry
from workbench.plots.boundary import BOUNDARY
from workbench.plots.calibration import CALIBRATION
from workbench.plots.confusion import CONFUSION
from workbench.plots.epochs import EPOCHS
from workbench.plots.kind import PlotKind
from workbench.plots.learning_curve import LEARNING_CURVE
from workbench.plots.optimisers import OPTIMISERS
from workbench.plots.option_curve import OPTION_CURVE
from workbench.plots.playground.views import PLAYGROUND_KINDS
from workbench.plots.tradeoffs import PRECISION_RECALL, ROC
from workbench.plots.weight_path import WEIGHT_PATH
from workbench.plots.weights import WEIGHTS

PLOTS: Registry[PlotKind] = Registry(
    "plot",
    [
        LEARNING_CURVE,
        BOUNDARY,
        WEIGHTS,
        EPOCHS,
        OPTION_CURVE,
        WEIGHT_PATH,
        OPTIMISERS,
        CONFUSION,
        ROC,
        PRECISION_RECALL,
        CALIBRATION,
        *PLAYGROUND_KINDS,
    ],
)
