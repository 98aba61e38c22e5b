"""Getting a real corpus from its publisher."""

from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from workbench.engine.reading.containers import downloads
from workbench.gui.dialogs.work_dialog import WorkDialog
from workbench.gui.state.app_state import AppState
from workbench.gui.state.reading import open_corpus
from workbench.gui.widgets.basic import having, label
from workbench.gui.widgets.layouts import column, grow, row

_GUIDE = (
    "Choose a public corpus to download from its publisher. Workbench uses the network only when you "
    "press Download."
)


class DownloadDialog(WorkDialog):
    def __init__(self, parent: QWidget, state: AppState) -> None:
        titles = having(QListWidget(), accessibleName="Corpora", maximumWidth=230, spacing=2)
        title, about = label(role="heading", wrap=True), [label(wrap=True) for _ in range(4)]
        body = row(titles, grow(column(title, *about, None, spacing=10)), spacing=16)
        super().__init__(parent, state, "Get a real corpus", _GUIDE, "Download", body)
        self.titles, self._title, self.about = titles, title, about
        self._catalogue = downloads.CATALOGUE
        for text in about:
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        titles.addItems([download.title for download in self._catalogue])
        titles.currentRowChanged.connect(self._describe)
        titles.setCurrentRow(0)
        self.resize(720, 440)

    def _describe(self, index: int) -> None:
        download = self._catalogue[index]
        cached = downloads.is_cached(download)
        hosts = ", ".join(dict.fromkeys(str(urlsplit(remote.url).hostname) for remote in download.files))
        source = "Already on this computer." if cached else f"Download: {download.size}, from {hosts}."
        lines = (download.description, f"Credit: {download.credit}", f"Terms: {download.terms}", source)
        self._title.setText(download.title)
        for text, line in zip(self.about, lines, strict=True):
            text.setText(line)
        self.accept_button.setText("Open" if cached else "Download")
        self.say("", ready=True)

    def submit(self) -> None:
        download = self._catalogue[self.titles.currentRow()]
        self.titles.setEnabled(False)
        self.work_with_bar(f"Getting {download.title}", partial(downloads.fetch, download), self._open)

    def refuse(self, problem: object, *, ready: bool = True) -> None:
        self.titles.setEnabled(True)
        super().refuse(problem, ready=ready)

    def _open(self, paths: list[Path]) -> None:
        self.finish()
        open_corpus(self.state, [str(path) for path in paths])
