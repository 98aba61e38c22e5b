"""An encoder's files as they are sent to a worker, which then needs no download."""

from pathlib import Path
from typing import NamedTuple

from workbench.engine.base.progress import Progress
from workbench.engine.features.embeddings.model_files import ModelFiles


class EncoderCopy(NamedTuple):
    # Each file's content, and the places of the network and of the settings, by paths in a new folder.
    contents: dict[str, bytes]
    network: str | None
    settings: str
    revision: str
    unread: tuple[str, ...]

    @classmethod
    def of(cls, files: ModelFiles, progress: Progress) -> "EncoderCopy":
        def place(path: Path, root: Path) -> str:
            return Path("model" if root == files.folder else "settings", path.relative_to(root)).as_posix()

        places = {place(path, files.folder): path for path in files.paths()}
        places |= {place(path, files.settings): path for path in files.declarations()}
        contents = {}
        for name, path in places.items():
            progress.update("Copying the encoder for the cluster")
            contents[name] = path.read_bytes()
        network = place(files.network, files.folder) if files.network else None
        return cls(contents, network, place(files.settings, files.settings), files.revision, files.unread)

    def write(self, folder: Path) -> ModelFiles:
        for name, content in self.contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        network = folder / self.network if self.network else None
        return ModelFiles(folder / "model", network, folder / self.settings, self.revision, self.unread)
