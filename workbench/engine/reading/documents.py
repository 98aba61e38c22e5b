"""The text of a file that is one formatted document: Word, PDF, rich text or HTML."""

import io
import re
import threading
from collections import Counter
from collections.abc import Callable
from typing import Any

from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.reading import limits
from workbench.engine.reading.source import SourceFile, Unreadable

_BLOCKS = "br,p,div,tr,td,th,li,h1,h2,h3,h4,h5,h6,table,title,blockquote,hr,section,article,dt,dd,pre"
# The parser closes these by itself, or they hold nothing, so they do not nest.
_FLAT = {"a", "br", "dd", "dt", "hr", "img", "input", "li", "link", "meta", "option", "p", "td", "th", "tr"}
# What a Word file shows. Left out are where moved text once stood, the spare copy of a text box, and
# the prompt of a field that was not filled in. Deleted text is in elements of another name.
_SHOWN = (
    ".//*[self::w:p or self::w:t or self::w:tab[parent::w:r] or self::w:br or self::w:cr"
    " or self::w:noBreakHyphen or self::w:ddList or self::w:checkBox]"
    "[not(ancestor::w:moveFrom | ancestor::w:del | ancestor::w:sdt[w:sdtPr/w:showingPlcHdr]"
    " | ancestor::*[local-name()='Fallback'])]"
)
_MARKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
# PDFium must never run on two threads at once.
_pdfium = threading.Lock()


def _check_nesting(markup: str) -> None:
    """The parser's time grows with the square of the depth, and it cannot be cancelled."""
    depth, unclosed = 0, Counter[str]()
    for tag in re.finditer(r"<(/?)([A-Za-z][\w:-]*)", markup):
        name, step = tag[2].lower(), -1 if tag[1] else 1
        if name not in _FLAT and unclosed[name] + step >= 0:
            unclosed[name] += step
            if (depth := depth + step) > limits.NESTED_TAGS:
                raise RecursionError


def html_to_text(markup: str) -> str:
    """Raises RecursionError for tags that are nested too deeply."""
    from selectolax.lexbor import LexborHTMLParser

    if markup.count("<") > limits.NESTED_TAGS:
        _check_nesting(markup)
    page = LexborHTMLParser(re.sub(r"\s+", " ", markup))
    page.strip_tags(["script", "style"])
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    text = page.root.text() if page.root else ""
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def _word(source: SourceFile) -> str:
    """The text as it would be with every tracked change accepted, and with what its form's fields hold."""
    import docx

    return "".join(map(_shown, docx.Document(io.BytesIO(source.content())).element.body.xpath(_SHOWN)))


def _shown(element: Any) -> str:
    namespace, _, kind = element.tag.rpartition("}")

    def values(name: str) -> list[str]:
        return [each.get(namespace + "}val", "1") for each in element.findall(namespace + "}" + name)]

    if kind == "ddList":
        chosen = int([*values("result"), *values("default"), "0"][0])
        return "".join(values("listEntry")[chosen : chosen + 1])
    if kind == "checkBox":
        return "☒" if [*values("checked"), *values("default"), "0"][0] in ("1", "true", "on") else "☐"
    return _MARKS.get(kind) or element.text or ""


def _pdf(source: SourceFile) -> str:
    import pypdfium2

    content, pages, length = source.content(), [], 0
    with _pdfium, pypdfium2.PdfDocument(content) as document:
        for page in document:
            source.session.progress.check()
            pages.append(page.get_textpage().get_text_bounded())
            page.close()
            if (length := length + len(pages[-1])) > limits.DOCUMENT_CHARACTERS:
                raise limits.too_long(source.name)
    if not any(map(str.strip, pages)):
        raise Unreadable(
            source.name,
            "a PDF with no text, such as a scan",
            "First turn it into text with a text recognition (OCR) program.",
        )
    # PDFium marks a hyphen at the end of a line so.
    return re.sub("[\x02\ufffe]", "", "\n".join(pages))


def _rich_text(source: SourceFile) -> str:
    from striprtf.striprtf import rtf_to_text

    return rtf_to_text(source.decode(source.content()), errors="replace")


def _html(source: SourceFile) -> str:
    return html_to_text(source.decode(source.content()))


DOCUMENT_READERS: dict[str, Callable[[SourceFile], str]] = {
    ".docx": _word,
    ".pdf": _pdf,
    ".rtf": _rich_text,
    **dict.fromkeys((".html", ".htm", ".xhtml"), _html),
}


def document_text(source: SourceFile, kind: str) -> str:
    """`kind` is one of `DOCUMENT_READERS`."""
    try:
        return DOCUMENT_READERS[kind](source).replace("\r\n", "\n").strip()
    except (WorkbenchError, Cancelled, MemoryError):
        raise
    except RecursionError:
        raise Unreadable(source.name, "its tags are nested too deeply", "Save it as plain text.") from None
    except Exception as error:  # Each library has errors of its own for a damaged file.
        raise Unreadable(source.name, "it is damaged or needs a password", "Save it again.") from error
