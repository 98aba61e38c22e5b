from datetime import datetime, timedelta

import pytest

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.teaching.drawings import KeptDrawing, kept_drawings
from workbench.engine.teaching.lesson_file import parse_drawn
from workbench.engine.teaching.playground.points import Points


def test_only_an_old_drawing_with_twenty_newer_ones_is_deleted(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_DATA_DIR", str(tmp_path))
    ages = [*range(22), 40]
    made = [KeptDrawing(f"{datetime.now() - timedelta(days):%Y%m%d%H%M%S%f}-a") for days in ages]
    for drawing in made:
        drawing.save(Points.of("", [(1, 2)], [0]))
    (tmp_path / "playground" / "notes.json").touch()
    assert kept_drawings() == made[:22]
    made[-1].save(Points.of("", [(1, 2)], [0]))
    for drawing in made[:3]:
        drawing.delete()
    assert kept_drawings() == made[3:]


@pytest.mark.parametrize("text", ["", "[]", '{"training": [[1, 2, 9]]}', '{"training": [[NaN, 2, 0]]}'])
def test_damaged_points_are_refused(text):
    with pytest.raises(WorkbenchError, match="cannot be read"):
        parse_drawn(text)
