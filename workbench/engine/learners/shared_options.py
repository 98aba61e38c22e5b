"""Options that several learners declare alike."""

from typing import Any

from workbench.engine.base.options import option


def cost_option(default: float) -> Any:
    return option(
        default,
        "How much a training error costs against large weights (λ = 1/C): a larger C fits the training data "
        "more closely, and auto chooses on held-out data.",
        label="C",
        low=1e-9,
        high=1e9,
        usual=(default / 1000, default * 1000),
        log=True,
        auto=True,
    )


def class_weight_option() -> Any:
    return option(
        "none",
        "Balanced makes each class count the same in training, however few its examples.",
        label="Class weights",
        choices=("none", "balanced"),
        advanced=True,
    )


def epochs_option(default: int, advanced: bool = True) -> Any:
    return option(
        default,
        "The most passes over the training data; training stops sooner once it has converged.",
        label="Epochs",
        low=1,
        high=1_000_000,
        usual=(1, max(default, 100)),
        log=True,
        advanced=advanced,
    )


def tolerance_option(default: float = 1e-3) -> Any:
    return option(
        default,
        "Training stops when the objective is within about this share of its best possible value.",
        label="Tolerance",
        low=0.0,
        high=1.0,
        usual=(1e-6, 0.1),
        log=True,
        advanced=True,
    )


def rate_option() -> Any:
    return option(
        None,
        "The size of a gradient step: too small crawls, too large diverges, and auto suits it to the data.",
        kind="float",
        label="Learning rate",
        low=1e-12,
        high=1e12,
        usual=(1e-3, 100.0),
        log=True,
        auto=True,
    )


def multiclass_option() -> Any:
    return option(
        "joint",
        "With three or more classes, learn them against each other in one model, or each against the rest.",
        label="Many classes",
        choices=("joint", "one-vs-all"),
        advanced=True,
    )


def early_stopping_option() -> Any:
    return option(
        False,
        "Hold out part of the training data, and keep the weights of the epoch that did best on it.",
        label="Early stopping",
    )
