"""Whether test texts are secret from the students."""

from functools import cache

from workbench.engine.base.phrases import counted
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.splitting.fingerprints import Fingerprints, among, distinct, fingerprints
from workbench.engine.reading.read import read_corpus
from workbench.engine.reading.samples import PREFIX, SAMPLES


@cache
def _texts_of(sample: str) -> Fingerprints:
    return distinct(fingerprints(read_corpus([PREFIX + sample]), Progress()))


def not_secret(test: Corpus, progress: Progress) -> str:
    """A warning if a tenth or more of the test texts are in a bundled sample, under whatever name."""
    texts = distinct(fingerprints(test, progress))
    for sample in (each.name for each in SAMPLES if each.labelled):
        progress.check()
        if (found := int(among(texts, _texts_of(sample)).sum())) and 10 * found >= len(texts):
            return (
                f"This test cannot be secret. Every student has the sample “{sample}”, which comes with "
                f"Workbench and holds {counted(found, 'test text')} with their labels. For a test that "
                "counts, use a corpus of your own."
            )
    return ""
