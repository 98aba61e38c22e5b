"""Options that several learners declare alike."""

from typing import Any

from workbench.engine.base.options import option


def cost_option(default: float) -> Any:
    return option(
        default,
        "How heavily mistakes on the training data are punished. A higher C fits the training data more "
        "closely, but may overfit. A lower C keeps the weights small. Auto chooses C by cross-validation "
        "on the training data. Textbooks often use λ = 1/C.",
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
        "With balanced, every class counts equally in training, however few examples it has. The model "
        "then predicts rare classes more often. With none, every example counts equally.",
        label="Class weights",
        choices=("none", "balanced"),
        advanced=True,
    )


def epochs_option(default: int, advanced: bool = True) -> Any:
    return option(
        default,
        "The most passes (epochs) to make over the training data. Raise it to give the learner longer to "
        "improve, or lower it to save time. Most learners stop sooner if they no longer improve.",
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
        "How close to the best possible weights training must get before it stops. With 0.001, the "
        "quantity that it minimises is within about 0.1% of its lowest value. Lower is more exact, but "
        "slower.",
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
        "How far the weights move at each step of training. If the rate is too low, training is slow. If "
        "it is too high, the weights grow without limit. Auto suits it to the data.",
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
        "How three or more classes are learned. Joint learns them all together in one model. One-vs-all "
        "learns a separate model for each class, against all the other classes.",
        label="Many classes",
        choices=("joint", "one-vs-all"),
        advanced=True,
    )


def early_stopping_option() -> Any:
    return option(
        False,
        "Hold out part of the training data, and stop when the score on that part no longer rises. The "
        "weights from the best pass (epoch) are kept. This guards against overfitting.",
        label="Early stopping",
    )
