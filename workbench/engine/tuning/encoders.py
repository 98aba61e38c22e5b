"""Which pretrained encoders a search can afford, read beforehand so that no trial has to wait for them."""

from dataclasses import replace
from time import monotonic

from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.phrases import rough_time
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.embeddings.model_files import local_files
from workbench.engine.features.templates.embedding import Pretrained, vector_template
from workbench.engine.model.recipe import Recipe

# The final run has the scored documents to read as well.
_WITH_THE_SCORED = 1.25


def affordable_encoders(
    corpus: Corpus, start: Recipe, seconds: float, progress: Progress
) -> tuple[list[Pretrained], list[str]]:
    """Those on this machine that read the corpus in time, the quickest first, and why others did not."""
    usual = vector_template(corpus)
    if not corpus.has_text or corpus.has_sequences or usual.unavailable(corpus):
        return [], []
    deadline, ready, notes = monotonic() + seconds, [], []

    def report(message: str, _: float | None) -> None:
        progress.update(message)
        if monotonic() > deadline:
            raise Cancelled

    for encoder in (each for each in usual.listed if local_files(each.name)):
        template = replace(usual, model=encoder.name)
        progress.check()
        try:
            needed = _WITH_THE_SCORED * template.seconds(corpus, encoder)
            if monotonic() + needed > deadline:
                raise Cancelled
            FeatureCache(corpus).blocks(template, start.options.wording, Progress(report))
            ready.append(template)
        except Cancelled:
            progress.check()
            notes.append(
                f"{encoder.name} was not tried. It needs {rough_time(needed)} to read these texts, and "
                "encoders may use only two thirds of the time limit. Give the search more time."
            )
        except WorkbenchError as error:
            notes.append(str(error))
    return ready, notes
