import numpy as np
import pytest

from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.of_document import document_features
from workbench.engine.features.settings import FeatureOptions, FeatureSettings
from workbench.engine.features.space import FeatureSpace
from workbench.engine.features.templates import TEMPLATES


def _settings(templates, weighting, options):
    names = templates.split() if isinstance(templates, str) else templates
    chosen = tuple(TEMPLATES[each]() if isinstance(each, str) else each for each in names)
    return FeatureSettings(chosen, weighting, FeatureOptions(**options))


@pytest.fixture
def fit():
    """Fits on texts, a corpus or a cache, and gives the space and its matrix."""

    def fit(documents, templates="words", weighting="tfidf", rows=None, y=None, progress=None, **options):
        documents = Corpus.from_texts(documents) if isinstance(documents, list) else documents
        cache = FeatureCache(documents) if isinstance(documents, Corpus) else documents
        rows = np.arange(len(cache.corpus)) if rows is None else rows
        y = np.arange(len(rows)) % 2 if y is None else y
        return FeatureSpace.fit(
            cache, _settings(templates, weighting, options), rows, y, progress or Progress()
        )

    return fit


@pytest.fixture
def features():
    """One template's features for a text, or for a corpus's first document, without their prefix."""

    def features(document, template, own=None, **options):
        corpus = Corpus.from_texts([document]) if isinstance(document, str) else document
        settings = _settings([TEMPLATES[template]().with_values(own or {})], "count", options)
        found = document_features(FeatureCache(corpus), settings, 0, Progress())[template]
        return {name.partition(":")[2]: value for name, value in found.items()}

    return features


@pytest.fixture
def apply():
    """A space's dense rows for documents that it has not met."""

    def apply(space, documents):
        corpus = Corpus.from_texts(documents) if isinstance(documents, list) else documents
        return space.transform(FeatureCache(corpus), np.arange(len(corpus)), Progress()).toarray()

    return apply
