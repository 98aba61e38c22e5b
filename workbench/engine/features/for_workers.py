"""The files that some templates need on a worker: the user's template files, and pretrained encoders."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.cluster.context import WorkerContext
from workbench.engine.features.embeddings.encoder_copy import EncoderCopy
from workbench.engine.features.embeddings.model_files import ModelFiles, local_files, standing_in
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.features.templates.base import Template
from workbench.engine.features.templates.embedding import Pretrained
from workbench.engine.features.templates.files import checksum, file_code, load_templates


class FilesForWorkers(NamedTuple):
    # The name and the code of each template file, and each encoder with the name by which it is wanted.
    code: list[tuple[str, bytes]]
    encoders: list[tuple[str, EncoderCopy]]

    @classmethod
    def of(cls, templates: Iterable[Template], progress: Progress) -> "FilesForWorkers":
        """An encoder that this computer lacks is left out, so nothing is downloaded."""
        code, encoders = {}, set[tuple[str, ModelFiles]]()
        for template in templates:
            # A file that the user has not chosen has no path, and is never sent.
            if (file := template.file) and file.path:
                code[file] = file_code(Path(file.path))
                if checksum(code[file]) != file.sha256:
                    raise WorkbenchError(f"{file.name} has changed since it was opened. Open it again.")
            if isinstance(template, Pretrained) and template.is_installed:
                trained = template.revision and template.revision.files(template.model)
                if files := trained or local_files(template.model):
                    encoders.add((template.model, files))
        return cls(
            [(file.name, content) for file, content in code.items()],
            [(name, EncoderCopy.of(files, progress)) for name, files in encoders],
        )

    def install(self, worker: WorkerContext) -> None:
        """On a worker, until the job ends."""
        for number, (name, content) in enumerate(self.code):
            (folder := worker.folder / f"template-{number}").mkdir()
            (folder / name).write_bytes(content)
            worker.cleanup.callback(_remove, load_templates(folder / name))
        for number, (name, copy) in enumerate(self.encoders):
            worker.cleanup.enter_context(standing_in(name, copy.write(worker.folder / f"encoder-{number}")))


def _remove(kinds: list[type[Template]]) -> None:
    for kind in kinds:
        if kind.name in TEMPLATES and TEMPLATES[kind.name] is kind:
            TEMPLATES.remove(kind.name)
