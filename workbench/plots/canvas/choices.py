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

    word: str = option("", "The target word, in a corpus of several.")
    label: str = option("", "Of several labels a text, the one to set against the rest.")
    metric: str = option(
        "auto", "What a curve measures; auto is the main score.", choices=("auto", *METRICS, LOG_LOSS.name)
    )
    vary: str = option("", "The numeric option that a curve varies, such as C or min-count.")
    view: str = option(
        "auto",
        "The model's own plane, the learner refitted in 2D, a network's last hidden layer, or that layer "
        "before a transformer was fine-tuned.",
        choices=("auto", "plane", "refit", "hidden", "before"),
    )
    part: str = option("held-out", "The documents drawn as points.", choices=("held-out", "train"))
    classes: tuple[str, ...] = option((), "A class to show. Give the flag once for each.")
    all_classes: bool = option(False, "Draw every class, even when three would be clearer.")
    features: tuple[str, ...] = option((), "A feature to refit on. Give the flag twice.")
    compare: tuple[str, ...] = option((), "A learner to set side by side in 2D. Give the flag 2 to 4 times.")
    top: int = option(10, "How many features to show.", low=1, high=100)
    side: str = option("for", "Features for each class, or against it.", choices=("for", "against", "both"))
    rank: str = option(
        "readable",
        "Rank by weight with each word once; or all features, by weight or by weight times frequency.",
        choices=("readable", "weight", "frequency"),
    )
    template: str = option("", "Only the features of this template.")
    search: str = option("", "Only the features whose names contain this.")
    degree: int = option(1, "The degree of the playground's polynomial terms.", low=1, high=10)
    point: int = option(1, "The number of the point that the network's diagram shows.", low=1, high=1000)
    step: int | None = option(
        None,
        "The playground's step, or the epoch of a hidden layer; auto is the last.",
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
