"""The parts of a written report, and the Word file that they make."""

import datetime
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

# What XML cannot hold. Word refuses a file that has one.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TEXT_WIDTH_CM = 17.0
_INK, _MUTED, _RULE, _HEADER_FILL = "1C2433", "596579", "D5DAE3", "EEF1F6"


@dataclass(frozen=True)
class SectionHeading:
    kind: ClassVar[str] = "heading"
    text: str
    # 0 is the title.
    level: int = 1


@dataclass(frozen=True)
class Prose:
    kind: ClassVar[str] = "prose"
    text: str
    muted: bool = False


@dataclass(frozen=True)
class Bullets:
    kind: ClassVar[str] = "bullets"
    items: Sequence[str]


@dataclass(frozen=True)
class TextTable:
    kind: ClassVar[str] = "table"
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # Each column's part of the page's width. The first `names` columns hold words, and the others numbers.
    widths: Sequence[float]
    names: int = 1
    # The rows that stand out.
    bold: frozenset[int] = frozenset()


@dataclass(frozen=True)
class PictureSlot:
    """Where a picture goes. The engine draws none, so the writer is given it by this name."""

    kind: ClassVar[str] = "picture"
    name: str


DocumentPart = SectionHeading | Prose | Bullets | TextTable | PictureSlot


@dataclass(frozen=True)
class DrawnPicture:
    png: bytes
    # In pixels on a page, and what a screen reader says.
    size: tuple[int, int]
    description: str


def as_word(parts: Sequence[DocumentPart], pictures: Mapping[str, DrawnPicture]) -> bytes:
    """It uses Word's own styles for the title, headings and lists, so that it is easy to edit."""
    import docx
    from docx.shared import Cm, RGBColor

    document = docx.Document()
    _set_up(document, next(_clean(part.text) for part in parts if isinstance(part, SectionHeading)))
    for part in parts:
        if isinstance(part, SectionHeading):
            document.add_heading(_clean(part.text), part.level)
        elif isinstance(part, Prose):
            words = document.add_paragraph().add_run(_clean(part.text))
            words.font.color.rgb = RGBColor.from_string(_MUTED) if part.muted else None
        elif isinstance(part, Bullets):
            for item in part.items:
                document.add_paragraph(_clean(item), "List Bullet")
        elif isinstance(part, TextTable):
            _add_table(document, part)
        else:
            picture = pictures[part.name]
            shape = document.add_picture(io.BytesIO(picture.png), width=Cm(_TEXT_WIDTH_CM))
            # python-docx has no call for a picture's description.
            shape._inline.docPr.set("descr", _clean(picture.description))
    document.save(content := io.BytesIO())
    return content.getvalue()


def _clean(text: str) -> str:
    return _FORBIDDEN.sub(" ", text)


def _set_up(document: Any, title: str) -> None:
    from docx.shared import Cm, Pt, RGBColor

    page, about = document.sections[0], document.core_properties
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    about.title, about.author, about.last_modified_by, about.comments = title[:255], "", "", ""
    about.created = about.modified = datetime.datetime.now(datetime.UTC)
    body = document.styles["Normal"]
    body.font.name, body.font.size, body.paragraph_format.space_after = "Calibri", Pt(10.5), Pt(5)
    body.paragraph_format.line_spacing = 1.05
    for name, size, before in (("Title", 22, 0), ("Heading 1", 14, 12), ("Heading 2", 11.5, 8)):
        style = document.styles[name]
        style.font.size, style.font.color.rgb = Pt(size), RGBColor.from_string(_INK)
        style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(4)


def _add_table(document: Any, part: TextTable) -> None:
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls
    from docx.shared import Cm, Pt

    def element(name: str, inside: str = "", attributes: str = "") -> Any:
        return parse_xml(f"<w:{name} {nsdecls('w')} {attributes}>{inside}</w:{name}>")

    table = document.add_table(0, len(part.header))
    table.autofit = False
    rules = "".join(
        f'<w:{side} w:val="single" w:sz="4" w:color="{_RULE}"/>' for side in ("bottom", "insideH")
    )
    # The standard fixes the order of a table's properties, and the borders come before the layout.
    table._tbl.tblPr.insert_element_before(element("tblBorders", rules), "w:tblLayout")
    for column, width in zip(table.columns, part.widths, strict=True):
        column.width = Cm(_TEXT_WIDTH_CM * width / sum(part.widths))
    for number, texts in enumerate([part.header, *part.rows], -1):
        row = table.add_row()
        row._tr.get_or_add_trPr().append(element("cantSplit"))
        if number < 0:
            row._tr.trPr.append(element("tblHeader"))
        for at, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            line = cell.paragraphs[0]
            words = line.add_run(_clean(text))
            words.bold, words.font.size = number < 0 or number in part.bold, Pt(9.5)
            line.alignment = None if at < part.names else WD_ALIGN_PARAGRAPH.RIGHT
            line.paragraph_format.space_before = line.paragraph_format.space_after = Pt(2)
            if number < 0:
                line.paragraph_format.keep_with_next = True
                cell._tc.get_or_add_tcPr().append(
                    element("shd", "", f'w:val="clear" w:fill="{_HEADER_FILL}"')
                )
    gap = document.add_paragraph().paragraph_format
    gap.space_after, gap.line_spacing = Pt(0), Pt(6)
