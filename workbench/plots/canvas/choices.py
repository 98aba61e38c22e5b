"""What may be chosen about a plot and its page. This module imports no Qt."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from workbench.engine.base.options import Configurable, option
from workbench.engine.learners.cost import Consent, refuse
from workbench.engine.model.metrics import LOG_LOSS, METRICS

SMALLEST_PAGE = (320, 240)
LARGEST_SIDE = 20_000
TEXT_SIZES = (8, 32)


@dataclass(frozen=True)
class Choices(Configurable):
    """Each is a flag of `workbench plot`. A kind of plot names those that it reads."""

    name: ClassVar[str] = "plot"

    word: str = option("", "The target word to plot, if the corpus has several.")
    label: str = option("", "The label to plot against all the others, if a text can have several labels.")
    metric: str = option(
        "auto",
        "The score that a curve shows. With auto, it shows the main score.",
        choices=("auto", *METRICS, LOG_LOSS.name),
    )
    vary: str = option("", "The numeric option that a curve varies, such as C or min-count.")
    view: str = option(
        "auto",
        "How the boundary is drawn. plane places documents by the model's own scores. refit trains a copy "
        "of the learner in two dimensions. hidden shows a network's last hidden layer. before shows that "
        "layer before a transformer was fine-tuned.",
        choices=("auto", "plane", "refit", "hidden", "before"),
    )
    part: str = option("held-out", "Which documents to draw as points.", choices=("held-out", "train"))
    classes: tuple[str, ...] = option((), "A class to show. Give the flag once for each class.")
    all_classes: bool = option(False, "Draw every class, even when three would be clearer.")
    features: tuple[str, ...] = option(
        (), "A feature to use as an axis of the refit view. Give the flag twice, once for each axis."
    )
    compare: tuple[str, ...] = option(
        (),
        "A learner whose boundary is drawn beside the others, in two dimensions. Give the flag 2 to 4 times.",
    )
    top: int = option(10, "How many features to show.", low=1, high=100)
    side: str = option(
        "for",
        "Whether to show the features that are evidence for each class, against it, or both.",
        choices=("for", "against", "both"),
    )
    rank: str = option(
        "readable",
        "How features are ranked. readable ranks by weight and shows each word once. weight ranks all "
        "features by weight. frequency ranks them by weight times frequency.",
        choices=("readable", "weight", "frequency"),
    )
    template: str = option("", "Show only the features of this template.")
    search: str = option("", "Show only the features whose names contain this text.")
    degree: int = option(1, "The degree of the playground's polynomial terms.", low=1, high=10)
    point: int = option(1, "The number of the point that the network's diagram shows.", low=1, high=1000)
    step: int | None = option(
        None,
        "The step of the playground to draw, or the epoch at which to draw a hidden layer. With auto, it "
        "is the last one.",
        kind="int",
        low=0,
        auto=True,
    )
    # Asked before a curve trains a costly learner. It is no option, since only a front end may give it.
    consent: Consent = field(default=refuse, compare=False)


@dataclass(frozen=True)
class Page:
    """How a figure is exported."""

    # In pixels of 1/96 inch. None is the figure's usual size.
    size: tuple[int, int] | None = None
    # A PNG has this many dots for each pixel.
    scale: float = 2
    dark: bool = False
    captioned: bool = True
    # Each replaces the figure's own words, unless it is empty.
    title: str = ""
    x_label: str = ""
    y_label: str = ""
    legend: bool = True
    # The legend's entries that are to read otherwise.
    legend_names: Mapping[str, str] = field(default_factory=dict)
    # In pixels.
    text_size: int = 13
    greyscale: bool = False
