"""Which revision of an encoder a model was trained with, so that no other is used in its place."""

from typing import NamedTuple

from workbench.engine.features.embeddings.encoder import encoder_for
from workbench.engine.features.embeddings.model_files import (
    LENGTHS,
    POOLING,
    ModelFiles,
    local_forms,
    without_transformers,
)


class EncoderRevision(NamedTuple):
    fingerprint: str
    # The hub's commit, or "" for a folder.
    revision: str
    # "onnx" or "safetensors".
    form: str

    @classmethod
    def from_files(cls, files: ModelFiles) -> "EncoderRevision":
        return cls(encoder_for(files).fingerprint, files.revision, _form(files))

    @classmethod
    def from_saved(cls, saved: list[str]) -> "EncoderRevision | None":
        """None for a model of format 1, which kept no record of its encoder."""
        return cls(*[*saved, "", ""][:3]) if saved else None

    def _pinned(self, name: str) -> str:
        return f"{name.partition('@')[0]}@{self.revision}" if self.revision else name

    def files(self, name: str) -> ModelFiles | None:
        """The encoder, if it is on this machine, even where the name has come to mean a later revision."""
        # The model may have been trained when its encoder's length or pooling had not been downloaded.
        forms = (
            files._replace(unread=unread)
            for unread in ((), LENGTHS, (*LENGTHS, POOLING))
            for each in (name, self._pinned(name))
            for files in local_forms(each)
            if not unread or (files.revision and files.network)
        )
        return next(
            (
                each
                for each in forms
                if _form(each) == self.form and encoder_for(each).fingerprint == self.fingerprint
            ),
            None,
        )

    def fault(self, name: str, template: str) -> str | None:
        """Why the model cannot predict here, with the cure, as words that follow the template's name."""
        if self.form != "onnx" and (lacking := without_transformers()):
            return f"uses {name}, which " + lacking
        if self.files(name):
            return None
        if self.revision:
            cure = f"train once with {template}.model set to {self._pinned(name)}, which downloads it"
        else:
            cure = "put its files back in that folder"
        if not local_forms(name):
            return f"needs {name}: {cure}"
        return (
            f"was trained with another encoder (fingerprint {self.fingerprint[:12]}) "
            f"than the one now in {name}: {cure}, or train the model again"
        )


def _form(files: ModelFiles) -> str:
    return "onnx" if files.network else "safetensors"
