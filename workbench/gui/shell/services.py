"""What one window can do, and what an opened path means. Every menu action is given this."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from workbench.engine.reading.samples import PREFIX
from workbench.engine.writing.archive import SUFFIXES, kind_of
from workbench.engine.writing.exports import LESSON_SUFFIX
from workbench.gui.dialogs.prompts import Question
from workbench.gui.shell.closing import CloseGuard
from workbench.gui.shell.importing import Imports
from workbench.gui.shell.lessons import Lessons
from workbench.gui.shell.navigation import Navigation
from workbench.gui.shell.saving import Saving
from workbench.gui.state.app_state import AppState
from workbench.gui.state.project_store import ProjectStore
from workbench.gui.state.reading import open_corpus
from workbench.gui.widgets.actions import Actions
from workbench.gui.widgets.theme import Themes

if TYPE_CHECKING:
    from workbench.engine.corpus.labels.codebook import Codebook
    from workbench.engine.model.model import Model
    from workbench.gui.dialogs.manual import Manual
    from workbench.gui.shell.exporting import Exports
    from workbench.gui.state.applying import ApplyingState
    from workbench.gui.state.template_files import TemplateFiles


class Services:
    """Those that the launch can do without are imported and made on first use."""

    def __init__(
        self, window: QWidget, state: AppState, commands: Actions, themes: Themes, navigation: Navigation
    ) -> None:
        self.window, self.state, self.commands = window, state, commands
        self.themes, self.navigation = themes, navigation
        self.imports = Imports(window, state, navigation.notices, commands)
        self.lessons = Lessons(state, navigation)
        self.store = ProjectStore(state)
        self.saving = Saving(window, state, self.store, navigation.notices)
        self.close_guard = CloseGuard(window, state, self.store, self.saving)

    @cached_property
    def exports(self) -> "Exports":
        from workbench.gui.shell.exporting import Exports

        return Exports(self.window, self.state, self.store)

    @cached_property
    def applying(self) -> "ApplyingState":
        from workbench.gui.state.applying import ApplyingState

        applying = self.state.part(ApplyingState)
        applying.changed.connect(self.commands.update_enabled)
        return applying

    @cached_property
    def template_files(self) -> "TemplateFiles":
        from workbench.gui.state.template_files import TemplateFiles

        return self.state.part(TemplateFiles)

    @cached_property
    def manual(self) -> "Manual":
        from workbench.gui.dialogs.manual import Manual

        return Manual(self.window)

    def has_project(self) -> bool:
        return self.state.project is not None

    def has_run(self) -> bool:
        return self.state.record is not None

    @property
    def applies(self) -> bool:
        return self.navigation.workspace_name == "apply"

    @property
    def saved_model(self) -> "tuple[str, Model] | None":
        """The model from a file that is in view, with its name."""
        return self.applying.saved if self.applies else None

    @property
    def labels_drops(self) -> bool:
        return self.applies and self.applying.source is not None

    @property
    def _takes_codebooks(self) -> bool:
        corpus = self.state.corpus
        return self.navigation.current == "codebook" and corpus is not None and corpus.has_standalone_texts

    def _for_marking(self, paths: Sequence[str]) -> bool:
        return self.navigation.current == "marking" and not paths[0].lower().endswith(SUFFIXES["model"])

    def meaning(self, paths: Sequence[str]) -> str:
        """What dropping these would do. It goes by their names, since they are not yet the user's choice."""
        if self._for_marking(paths):
            return "Drop the hand-ins to mark, or your test texts"
        for kind, suffix in (SUFFIXES | {"template file": ".py", "lesson": LESSON_SUFFIX}).items():
            if any(path.lower().endswith(suffix) for path in paths):
                return f"Drop to open this {kind}"
        if self._takes_codebooks:
            return "Drop a codebook to add it, or texts to open them"
        return f"Drop to label with {self.applying.name}" if self.labels_drops else "Drop to open as a corpus"

    def take_drop(self, paths: Sequence[str]) -> None:
        """Files that are dropped on Marking are to be marked. File > Open still opens them."""
        if self._for_marking(paths):
            self.navigation.tab("marking").marking.take(paths)
        else:
            self.open(paths)

    def open(self, paths: Sequence[str]) -> None:
        """Open whatever was dropped, chosen or named on the command line. The first meaning that fits wins:
        a template file; a lesson; a project; a model, with any texts; texts for Apply's model; a codebook,
        if its tab is in view; a corpus."""
        if not paths:
            return
        kinds = [kind_of(path) for path in paths]
        models = [path for path, kind in zip(paths, kinds, strict=True) if kind == "model"]
        suffixes = [Path(path).suffix.lower() for path in paths]
        if suffixes == [".py"]:
            self._ask_to_run(paths[0])
        elif suffixes == [LESSON_SUFFIX]:
            self.lessons.open(paths[0])
        elif kinds == ["project"]:
            self.store.open(paths[0])
        elif "project" in kinds:
            self.state.complain("A project cannot be opened together with other files. Open it alone.")
        elif len(models) > 1:
            self.state.complain("Open one model at a time.")
        elif models:
            self.applying.open_model(models[0], [path for path in paths if path not in models])
        elif self.labels_drops and not paths[0].startswith(PREFIX):
            self.applying.label_files(paths)
        elif self._takes_codebooks and len(paths) == 1 and Path(paths[0]).is_file():
            self._open_codebook_or_corpus(paths[0])
        else:
            open_corpus(self.state, paths)

    def _open_codebook_or_corpus(self, path: str) -> None:
        from workbench.engine.reading.codebooks import dropped_codebook

        def landed(codebook: "Codebook | None") -> None:
            if codebook:
                self.navigation.tab("codebook").take(codebook)
            else:
                open_corpus(self.state, [path])

        self.state.jobs.start("open", "Opening", lambda progress: dropped_codebook(path, progress), landed)

    def _ask_to_run(self, path: str) -> None:
        text = (
            f"{Path(path).name} is Python code. To use its templates, Workbench must run that code. Do "
            "you trust it?"
        )
        Question(self.window, "Template file", text, "Run it", lambda: self.template_files.use(path)).open()
