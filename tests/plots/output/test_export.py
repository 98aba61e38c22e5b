import csv
import io
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
import resvg_py
from PySide6.QtGui import QImage

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.plots.canvas.choices import Choices, Page
from workbench.plots.output.export import render, save
from workbench.plots.registry import PLOTS

AWKWARD = ("$$", "<b>", "R&D")
PAGE = Page((640, 400))
# The most that any patch of 20 by 20 dots may differ, of 255. A missing word or marker is far above it.
TOLERANCE = 20


@pytest.fixture
def drawn(qtbot, toy_run):
    def draw(kind, classes=3, names=AWKWARD, **choices):
        figure = PLOTS[kind].draw(
            PLOTS[kind].compute(
                toy_run(classes, "crf" if kind == "transitions" else "svm", names=names),
                Choices(**choices),
                Progress(),
            )
        )
        qtbot.addWidget(figure)
        return figure

    return draw


def pixels(png):
    image = QImage.fromData(bytes(png)).convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(np.float32)


def from_svg(svg):
    return pixels(resvg_py.svg_to_bytes(svg_string=svg.decode(), width=1280, height=800, dpi=96))


def from_pdf(pdf):
    with pypdfium2.PdfDocument(pdf) as document:
        return (
            document[0].render(scale=8 / 3, rev_byteorder=True).to_numpy()[:800, :1280, :3].astype(np.float32)
        )


def difference(first, second):
    return np.abs((first - second).reshape(40, 20, 64, 20, 3).sum(axis=1).sum(axis=2)).max() / 400


@pytest.mark.slow
@pytest.mark.parametrize("kind", [kind.name for kind in PLOTS if kind.routine])
def test_other_renderers_draw_the_svg_and_pdf_like_the_png(drawn, kind):
    figure = drawn(kind)
    png = pixels(render(figure, "png", PAGE))
    assert difference(png, np.full_like(png, 255)) > 3 * TOLERANCE
    assert difference(png, from_svg(render(figure, "svg", PAGE))) < TOLERANCE
    assert difference(png, from_pdf(render(figure, "pdf", PAGE))) < TOLERANCE


def test_the_comparison_notices_a_changed_plot(drawn):
    png = pixels(render(drawn("weights", top=5), "png", PAGE))
    assert (
        difference(png, from_svg(render(drawn("weights", top=5, rank="frequency"), "svg", PAGE))) > TOLERANCE
    )


@pytest.mark.parametrize("kind", ["boundary", "weights"])
def test_awkward_class_names_appear_literally(drawn, kind):
    figure = drawn(kind)
    root = ElementTree.parse(io.BytesIO(render(figure, "svg"))).getroot()
    assert set(AWKWARD) <= {each.text for each in root.iter("{http://www.w3.org/2000/svg}text")}
    with pypdfium2.PdfDocument(render(figure, "pdf")) as document:
        text = document[0].get_textpage().get_text_range()
    assert all(name in text for name in AWKWARD)


def test_a_control_character_in_a_name_leaves_the_svg_well_formed(drawn):
    assert b"a b" in render(drawn("boundary", 2, ("a\x01b", "c\ud800")), "svg")


def test_the_page_has_the_size_and_background_asked_for(drawn):
    figure = drawn("learning-curve")
    light, dark = (pixels(render(figure, "png", Page((400, 300), 3, dark))) for dark in (False, True))
    assert light.shape == (900, 1200, 3)
    assert light[0, 0].min() == 255
    assert dark[0, 0].max() < 60


def test_a_fractional_scale_leaves_no_dark_edge(drawn):
    picture = pixels(render(drawn("learning-curve"), "png", Page((760, 660), scale=400 / 660)))
    assert min(picture[:, -1].min(), picture[-1].min()) == 255


def test_bars_that_do_not_fit_are_refused_rather_than_clipped(drawn, tmp_path):
    figure = drawn("weights", 20, None)
    with pytest.raises(WorkbenchError, match="taller"):
        save(figure, tmp_path / "bars.png", PAGE)
    assert not list(tmp_path.iterdir())
    assert render(figure, "svg").count(b">words<") == len(list(figure.table()[1])) > 150


def test_the_csv_holds_the_numbers_drawn(drawn, toy_run, tmp_path):
    save(drawn("learning-curve"), tmp_path / "curve.csv")
    with (tmp_path / "curve.csv").open(encoding="utf-8-sig") as file:
        dev = [line for line in csv.DictReader(file) if line["series"] == "dev"]
    run = toy_run(3, names=AWKWARD)
    assert float(dev[-1]["x"]) == len(run.split.train)
    assert float(dev[-1]["y"]) == pytest.approx(100 * run.accuracy)
