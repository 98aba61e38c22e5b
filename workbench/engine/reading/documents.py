"""The text of a file that is one formatted document: Word, PDF, rich text or HTML."""

import io
import re
import threading
from collections.abc import Callable, Iterator
from typing import Any

from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.reading import limits
from workbench.engine.reading.source import SourceFile, Unreadable

_BLOCKS = "br,p,div,tr,td,th,li,h1,h2,h3,h4,h5,h6,table,title,blockquote,hr,section,article,dt,dd,pre"
# PDFium must never run on two threads at once.
_pdfium = threading.Lock()


def html_to_text(markup: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(re.sub(r"\s+", " ", markup))
    page.strip_tags(["script", "style"])
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    text = page.root.text() if page.root else ""
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def _paragraphs(container: Any) -> Iterator[str]:
    for part in container.iter_inner_content():
        if hasattr(part, "rows"):
            # A merged cell is given once for each place that it covers.
            cells = {cell._tc: cell for row in part.rows for cell in row.cells}
            yield from (text for cell in cells.values() for text in _paragraphs(cell))
        else:
            yield part.text


def _word(source: SourceFile) -> str:
    import docx

    return "\n".join(_paragraphs(docx.Document(io.BytesIO(source.content()))))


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
        raise Unreadable(source.name, "a PDF with no text, such as a scan", "Run it through OCR first.")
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
    except Exception as error:  # Each library has errors of its own for a damaged file.
        raise Unreadable(source.name, "it is damaged or needs a password", "Save it again.") from error
