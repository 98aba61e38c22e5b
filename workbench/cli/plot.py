"""`workbench plot`."""

import dataclasses
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from workbench.cli.flags import CorpusPaths, Folds, Reading, RecipeFlags, TestPath, with_groups
from workbench.cli.output import print_warnings, printable, showing_progress, telling_cost
from workbench.engine.base import options
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.teaching.playground.sources import preset_corpus
from workbench.engine.workflows.evaluate import all_warnings, score_recipe
from workbench.engine.writing.exports import EXPORTS
from workbench.plots.canvas.choices import LARGEST_SIDE, SMALLEST_PAGE, TEXT_SIZES, Choices, Page

_REPEATED = {"classes": "class", "features": "feature"}


def _flag(name: str) -> str:
    return f"--{_REPEATED.get(name, name)}"


def _field(option: options.Option) -> tuple[str, Any, None]:
    kind = {"bool": bool, "lines": list[str]}.get(option.kind, str)
    metavar = "|".join(option.choices) or {"bool": None, "int": "N"}.get(option.kind, "NAME")
    return (
        option.field,
        Annotated[kind | None, Option(_flag(option.name), metavar=metavar, help=option.help)],
        None,
    )


ChoiceFlags: Any = dataclasses.make_dataclass("ChoiceFlags", map(_field, Choices.options().values()))


def _size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{1,9})[xX×](\d{1,9})", text)
    width, height = (int(found[1]), int(found[2])) if found else (0, 0)
    if width < SMALLEST_PAGE[0] or height < SMALLEST_PAGE[1] or max(width, height) > LARGEST_SIDE:
        least = "x".join(map(str, SMALLEST_PAGE))
        raise WorkbenchError(
            f'"{text}" is not a valid size. Give WIDTHxHEIGHT, from {least} up to {LARGEST_SIDE} on each '
            "side."
        )
    return width, height


@with_groups
def command(
    paths: CorpusPaths,
    out: Annotated[
        Path,
        Option(
            metavar="FILE",
            help="The picture to write: .png, .svg or .pdf. To get the plot's numbers instead, give "
            ".csv, .md or .tex.",
        ),
    ],
    flags: ChoiceFlags,
    recipe_flags: RecipeFlags,
    reading: Reading,
    kind: Annotated[
        str,
        Option(
            metavar="NAME",
            help="Which plot to draw, such as learning-curve, boundary or weights. If the name is "
            "unknown, all the kinds are listed.",
        ),
    ] = "learning-curve",
    test: TestPath = None,
    cv: Folds = None,
    size: Annotated[
        str | None,
        Option(
            metavar="WxH",
            help="The width and height in pixels, such as 800x520. There are 96 pixels to an inch.",
        ),
    ] = None,
    scale: Annotated[
        float, Option(min=0.25, max=8, metavar="N", help="Make a PNG this many times sharper.")
    ] = Page.scale,
    dark: Annotated[bool, Option("--dark", help="Draw on a dark background.")] = False,
    bare: Annotated[bool, Option("--no-caption", help="Leave out the title and the caption.")] = False,
    title: Annotated[str, Option(metavar="TEXT", help="Replace the plot's title.")] = "",
    x_label: Annotated[str, Option(metavar="TEXT", help="Replace the label of the horizontal axis.")] = "",
    y_label: Annotated[str, Option(metavar="TEXT", help="Replace the label of the vertical axis.")] = "",
    no_legend: Annotated[bool, Option("--no-legend", help="Leave out the legend.")] = False,
    text_size: Annotated[
        int,
        Option(min=TEXT_SIZES[0], max=TEXT_SIZES[1], metavar="N", help="The size of the text, in pixels."),
    ] = Page.text_size,
    greyscale: Annotated[
        bool, Option("--greyscale", help="Use only greys, dashes and shapes, for printing without colour.")
    ] = False,
) -> None:
    """Train a model and draw one of its plots. No display is needed."""
    import shiboken6

    from workbench.plots.output.export import ensure_application, save
    from workbench.plots.registry import PLOTS

    target = EXPORTS["plot"].to(out)
    plot, page = (
        PLOTS[kind],
        Page(
            _size(size),
            scale,
            dark,
            not bare,
            title,
            x_label,
            y_label,
            not no_legend,
            {},
            text_size,
            greyscale,
        ),
    )
    given = {name.replace("_", "-"): value for name, value in vars(flags).items() if value is not None}
    if unread := [name for name in given if name not in plot.reads]:
        raise WorkbenchError(
            f"{_flag(unread[0])} has no effect on {kind}, which takes {', '.join(map(_flag, plot.reads))}."
        )
    choices = Choices().with_values(given)
    with showing_progress() as progress:
        corpus, other = reading.sources(paths, test).read(progress, target, ready=preset_corpus(paths))
        tell = telling_cost(progress)
        run = score_recipe(corpus, recipe_flags.build(corpus), progress, test=other, cv=cv, consent=tell)
        data = plot.compute(run, dataclasses.replace(choices, consent=tell), progress)
    ensure_application()
    figure = plot.draw(data)
    save(figure, out, page)
    print(printable(f"Saved {out}. {figure.title()}. {figure.caption()}"))
    # Left to the collector, it might be freed on another thread, which crashes Qt.
    shiboken6.delete(figure)
    print_warnings(all_warnings(corpus, other, run))
