"""The manual's pages in a window of their own."""

from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from workbench.engine.base.paths import bundled
from workbench.gui.widgets.basic import having
from workbench.gui.widgets.layouts import row

_FIRST_PAGES = (
    "tutorial.md",
    "corpora.md",
    "comparing.md",
    "tuning.md",
    "senses.md",
    "tagging.md",
    "transformer.md",
    "teaching.md",
    "homework.md",
    "playground.md",
    "teaching-reference.md",
    "codebook.md",
    "labelling.md",
    "language-model.md",
    "applying.md",
    "months.md",
    "cluster.md",
    "window.md",
    "formats.md",
    "label-kinds.md",
    "features.md",
    "senses-and-tags.md",
    "learners.md",
    "options.md",
    "evaluation.md",
    "statistics.md",
    "plots.md",
    "teaching-reference.md",
    "labelling-reference.md",
    "applying-reference.md",
    "files.md",
    "file-layout.md",
    "command-line.md",
    "python.md",
    "accuracy.md",
    "speed.md",
    "glossary.md",
)
_PICTURE_WIDTH = 740


class _ManualPage(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return None
        picture = QImage(str(bundled("docs") / QUrl(name).path()))
        if picture.width() > _PICTURE_WIDTH:
            ratio = self.devicePixelRatioF()
            picture = picture.scaledToWidth(
                int(_PICTURE_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation
            )
            picture.setDevicePixelRatio(ratio)
        return picture

    def show_markdown(self, text: str) -> None:
        self.setMarkdown(text)
        document = self.document()
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                look = frame.format()
                look.setCellPadding(4)
                look.setTopMargin(8)
                frame.setFormat(look)
        block = document.begin()
        while block.isValid():
            if (spacing := block.blockFormat()).headingLevel() > 1:
                spacing.setTopMargin(18)
                QTextCursor(block).setBlockFormat(spacing)
            block = block.next()

    def scroll_to(self, heading: str) -> None:
        def letters(text: str) -> str:
            return "".join(filter(str.isalnum, text.lower()))

        block = self.document().begin()
        while heading and block.isValid():
            if block.blockFormat().headingLevel() and letters(block.text()) == letters(heading):
                cursor = QTextCursor(block)
                cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
                # From the end, so that the heading comes to rest at the top.
                self.moveCursor(QTextCursor.MoveOperation.End)
                self.setTextCursor(cursor)
                return
            block = block.next()


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Workbench manual")
        texts = {path.name: path.read_text(encoding="utf-8") for path in sorted(bundled("docs").glob("*.md"))}
        self._pages = {name: texts[name] for name in (*_FIRST_PAGES, *texts) if name in texts}
        self._contents = having(
            QListWidget(), accessibleName="Pages", maximumWidth=230, wordWrap=True, spacing=3
        )
        self._contents.addItems([text.partition("\n")[0].lstrip("# ") for text in self._pages.values()])
        self.page = having(_ManualPage(), openLinks=False, accessibleName="Page")
        self.page.document().setDocumentMargin(16)
        self.page.anchorClicked.connect(self._follow)
        self._contents.currentRowChanged.connect(
            lambda at: self.page.show_markdown(list(self._pages.values())[at])
        )
        self.setLayout(row(self._contents, self.page, margins=(8, 8, 8, 8)))
        self.resize(1060, 660)

    def show_page(self, name: str, heading: str = "") -> None:
        """`heading` is written as in a link, or as it stands."""
        if name in self._pages:
            self._contents.setCurrentRow(list(self._pages).index(name))
        self.show()
        self.raise_()
        self.page.scroll_to(heading)

    def _follow(self, link: QUrl) -> None:
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
        else:
            self.show_page(link.fileName(), link.fragment())
