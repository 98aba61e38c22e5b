import math

import pytest

from workbench.engine.base import number_format


@pytest.mark.parametrize(
    ("name", "arguments", "written"),
    [
        ("percent", [0.8123], "81.2%"),
        ("percent", [0.8123, 0], "81%"),
        ("in_points", [0.8123], "81.2"),
        ("interval", [(0.75, 0.862)], "75.0 to 86.2"),
        ("interval", [(0.75, 0.862), 0, "%"], "75% to 86%"),
        ("probability", [0.99999], "> 99.9%"),
        ("probability", [0.996, 0], "> 99%"),
        ("probability", [1e-9], "< 0.1%"),
        ("probability", [0], "0.0%"),
        ("fixed", [-1234.5, 2], "−1,234.50"),
        ("fixed", [-math.inf, 2], "−∞"),
        ("signed", [0.25], "+0.250"),
        ("signed", [-1e-9], "+0.000"),
        ("significant", [-1.2345e-7], "−1.23e-07"),
        ("significant", [-0.0], "0"),
        ("significant", [math.nan], "–"),
        ("compact", [12345.6], "12,346"),
        ("compact", [0.000012], "1.2e−5"),
        ("in_full", [-4.25], "-4.25"),
        ("in_full", [math.nan], ""),
        ("byte_size", [999], "999 bytes"),
        ("byte_size", [1_234_567], "1.2 MB"),
    ],
)
def test_a_number_is_written(name, arguments, written):
    assert getattr(number_format, name)(*arguments) == written
