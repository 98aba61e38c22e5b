"""A rare class that grows is told from a new topic by the labels of its few earlier texts."""

import numpy as np
import pytest

from tests.months import USUAL, messages
from workbench.engine.applying.new_topics import find_new_topics
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.model.recipe import Recipe


def topics_found(rare_before, seed, *, labelled=True):
    names, texts = zip(*messages(USUAL | {"passport": rare_before}, seed), strict=True)
    earlier = Corpus.from_texts(texts, names if labelled else None)
    new = Corpus.from_texts([text for _, text in messages(USUAL | {"passport": 100}, seed + 50)])
    known = [(earlier, np.arange(len(earlier)))]
    return find_new_topics(new, np.arange(len(new)), known, Recipe.default(earlier), Progress())[0]


@pytest.mark.parametrize("rare_before", [4, 6])
def test_a_rare_class_that_grows_is_no_new_topic(rare_before):
    # In most draws the search needs no labels to see that. This is one in which it does.
    assert topics_found(rare_before, 1, labelled=False), "without labels, these texts must look new"
    assert not topics_found(rare_before, 1)


@pytest.mark.parametrize("seed", range(3))
def test_a_class_that_no_earlier_text_has_is_a_new_topic(seed):
    (topic,) = topics_found(0, seed)
    assert "passport" in topic.words
