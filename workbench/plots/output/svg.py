"""Mending Qt's SVG, so that other programs draw it as Qt does."""

import re
from xml.etree import ElementTree

_SVG = "http://www.w3.org/2000/svg"
_PIECE = 65_536
_NUMBER = r"-?[\d.]+(?:e[-+]?\d+)?"
_PAIR = re.compile(f"({_NUMBER}),({_NUMBER})")


def portable(svg: bytes, font_family: str) -> bytes:
    """Move shapes drawn with a cosmetic pen into page coordinates, as few renderers know `vector-effect`."""
    ElementTree.register_namespace("", _SVG)
    ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")
    # In pieces, since the window cannot answer while the parser runs.
    root = ElementTree.fromstringlist([svg[at : at + _PIECE] for at in range(0, len(svg), _PIECE)])
    for group in reversed(list(root.iter(f"{{{_SVG}}}g"))):
        group[:] = [each for each in group if each.tag != group.tag or len(each)]
        transform = group.get("transform", "")
        if any(shape.get("vector-effect") == "non-scaling-stroke" for shape in group):
            del group.attrib["transform"]
            matrix = [float(each) for each in re.findall(_NUMBER, transform)]
            for shape in group:
                if shape.get("vector-effect") == "non-scaling-stroke":
                    _flatten(shape, matrix)
                else:
                    shape.set("transform", transform)
    for element in root.iter():
        element.attrib.pop("vector-effect", None)
        if "font-family" in element.attrib:
            element.set("font-family", f"'{font_family}', sans-serif")
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)


def _flatten(shape: ElementTree.Element, matrix: list[float]) -> None:
    a, b, c, d, e, f = matrix

    def moved(pair: re.Match[str]) -> str:
        x, y = float(pair[1]), float(pair[2])
        return f"{a * x + c * y + e:.2f},{b * x + d * y + f:.2f}"

    def take(*names: str) -> list[float]:
        return [float(shape.attrib.pop(name)) for name in names]

    kind = shape.tag.rpartition("}")[2]
    if kind == "rect":
        x, y, width, height = take("x", "y", "width", "height")
        shape.tag = f"{{{_SVG}}}polygon"
        shape.set("points", f"{x},{y} {x + width},{y} {x + width},{y + height} {x},{y + height}")
    elif kind in ("circle", "ellipse"):
        x, y = take("cx", "cy")
        across, down = take("rx", "ry") if kind == "ellipse" else take("r") * 2
        shape.tag = f"{{{_SVG}}}ellipse"
        sizes = {"cx": a * x + c * y + e, "cy": b * x + d * y + f, "rx": abs(a * across), "ry": abs(d * down)}
        shape.attrib.update({name: f"{size:.2f}" for name, size in sizes.items()})
    for name in ("points", "d"):
        if name in shape.attrib:
            shape.set(name, _PAIR.sub(moved, shape.attrib[name]))
