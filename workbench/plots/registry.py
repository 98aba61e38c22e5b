"""Every kind of plot that a run has. A new one is a file and a line here."""

from workbench.engine.base.registry import Registry
from workbench.plots.canvas.kind import PlotKind
from workbench.plots.kinds.boundary import BOUNDARY
from workbench.plots.kinds.calibration import CALIBRATION
from workbench.plots.kinds.confusion import CONFUSION
from workbench.plots.kinds.epochs import EPOCHS
from workbench.plots.kinds.labelling import LABELLING
from workbench.plots.kinds.learning_curve import LEARNING_CURVE
from workbench.plots.kinds.optimisers import OPTIMISERS
from workbench.plots.kinds.option_curve import OPTION_CURVE
from workbench.plots.kinds.tradeoffs import PRECISION_RECALL, ROC
from workbench.plots.kinds.transitions import TRANSITIONS
from workbench.plots.kinds.weight_path import WEIGHT_PATH
from workbench.plots.kinds.weights import WEIGHTS
from workbench.plots.playground.views import PLAYGROUND_KINDS

PLOTS: Registry[PlotKind] = Registry(
    "plot",
    [
        LEARNING_CURVE,
        BOUNDARY,
        WEIGHTS,
        TRANSITIONS,
        EPOCHS,
        OPTION_CURVE,
        WEIGHT_PATH,
        OPTIMISERS,
        LABELLING,
        CONFUSION,
        ROC,
        PRECISION_RECALL,
        CALIBRATION,
        *PLAYGROUND_KINDS,
    ],
)
