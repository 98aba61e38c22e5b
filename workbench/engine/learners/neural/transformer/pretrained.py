"""Loading a pretrained encoder into the training process, and checking that ONNX Runtime can run it too."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.memory import memory_limit
from workbench.engine.base.number_format import byte_size
from workbench.engine.base.parallel import thread_count
from workbench.engine.base.progress import Progress
from workbench.engine.features.embeddings.download import fetch_weights
from workbench.engine.features.embeddings.model_files import WEIGHTS, ModelFiles
from workbench.engine.features.targeted_texts import TargetedText
from workbench.engine.learners.neural.transformer.graph import EncoderGraph
from workbench.engine.learners.neural.transformer.process import TrainerFault, TrainerProcess, trainer_process
from workbench.engine.learners.neural.transformer.windows import LONGEST

# Training holds the weights, their gradients and Adam's two averages.
_COPIES_IN_TRAINING = 4
_PROBES = (TargetedText("A first text, and the LONGER of the two."), TargetedText("Another one."))
# The latest encoder, by its files' stamp. Its fine-tuned copies share its graph and its table of pieces.
_latest: dict[object, EncoderGraph] = {}


@dataclass(frozen=True, eq=False)
class LoadedEncoder:
    process: TrainerProcess
    # As it was downloaded. Its length is the most that it can read.
    original: EncoderGraph
    width: int
    layers: int
    # "cpu", "cuda" or "mps".
    device: str
    bfloat16: bool


@contextlib.contextmanager
def loaded_encoder(name: str, device: str, precision: str, progress: Progress) -> Iterator[LoadedEncoder]:
    files = fetch_weights(name, progress)
    needed = _COPIES_IN_TRAINING * sum(path.stat().st_size for path in files.folder.glob(WEIGHTS))
    if needed > memory_limit():
        raise WorkbenchError(
            f'Fine-tuning "{name}" needs about {byte_size(needed)} of memory, which is more than this '
            "computer can spare. Choose a smaller encoder."
        )
    try:
        with trainer_process() as process:
            progress.update("Loading PyTorch and the encoder")
            settings = {"device": device, "precision": precision, "threads": thread_count()}
            about = process.call("load", progress, folder=str(files.folder.resolve()), **settings)
            tokeniser, longest = about.pop("tokeniser"), min(about.pop("longest"), LONGEST)
            bare = EncoderGraph(np.empty(0, np.uint8), tokeniser, {}, longest, False)
            yield LoadedEncoder(process, _exported(files, bare, process, progress), **about)
    except TrainerFault as fault:
        cure = (
            "Lower the length, set device to cpu, or choose a smaller encoder."
            if "memory" in str(fault).lower()
            else "Choose another encoder, such as one of the BERT or RoBERTa families."
        )
        raise WorkbenchError(f'Cannot fine-tune "{name}" ({fault}). {cure}') from fault


def _exported(
    files: ModelFiles, bare: EncoderGraph, process: TrainerProcess, progress: Progress
) -> EncoderGraph:
    """Done before training, so that no time is spent on an encoder whose model could not be used."""
    stamp = files.stamp()
    if known := _latest.get(stamp):
        return known
    progress.update("Converting the encoder to ONNX")
    try:
        ((batch, _),) = bare.cutter.windows(_PROBES, progress).batches(np.arange(len(_PROBES)), LONGEST)
        found = process.call("export", progress, ids=batch.ids, cases=batch.cases, mask=batch.mask)
        made = replace(
            bare, graph=found["graph"], weights=process.call("weights", progress, learnt_only=False)
        )
        gaps = (made.states(batch) - found["states"])[batch.mask > 0]
    except (Cancelled, MemoryError, WorkbenchError):
        raise
    except Exception as error:  # The libraries' errors share no base class.
        raise TrainerFault(f"it cannot be converted to ONNX: {str(error)[:200]}") from error
    close = np.abs(gaps).max() <= 1e-3 * np.abs(found["states"]).max()
    if not (close and set(found["learnt"]) <= set(made.inputs)):
        raise TrainerFault("it gives different vectors after it is converted to ONNX")
    _latest.clear()
    _latest[stamp] = made
    return made
