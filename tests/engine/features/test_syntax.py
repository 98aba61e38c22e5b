from dataclasses import replace

import pytest

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.features.text import parser

needs_spacy = pytest.mark.skipif(bool(parser.missing_parser()), reason="run scripts/install-spacy-model")

FRAMES = [
    ("The county jail [[served]] 11,166 meals last month", "NP", "meals"),
    ("She [[served]] as the mayor of Leeds.", "PP[as]", None),
    ("The rule [[serves]] to protect the public.", "VP[to]", None),
    ("They [[served]] hot soup to the guests.", "NP PP[to]", "soup"),
    ("Dinner was quickly [[served]] at eight.", "passive", None),
    ("He has [[served]] well.", "intransitive", None),
    ("She [[gave]] him a cold beer.", "NP NP", "beer"),
    ("He [[said]] that it was late.", "S", None),
    ("They [[served]] the city's well-known dish.", "NP", "dish"),
    ("The [[serve]] was fast.", None, None),
]


@pytest.mark.parametrize("chosen", ["rules", pytest.param("spacy", marks=needs_spacy)])
@pytest.mark.parametrize(("text", "frame", "head"), FRAMES)
@pytest.mark.slow
def test_frames_and_objects(features, chosen, text, frame, head):
    assert list(features(text, "subcat", {"parser": chosen})) == ([frame] if frame else [])
    assert list(features(text, "object-head", {"parser": chosen})) == ([head] if head else [])


@needs_spacy
def test_tags_and_dependencies_from_spacy_deep_in_a_long_text(features):
    text = "Nothing happened here. " * 40 + "The county jail [[served]] meals in May. " + "So it was. " * 40
    assert {"nsubj=jail", "dobj=meal", "in=may", "is ROOT"} <= set(features(text, "dependencies"))
    assert {"VBD", "NN _", "_ NNS"} <= set(features(text, "pos"))


@pytest.fixture
def tagged():
    return replace(Corpus.from_texts(["a [[b]]", "c [[b]]"]), tags=[[(0, 1, "DT"), (2, 3, "NN")]] * 2)


@needs_spacy
def test_spacy_tags_the_documents_that_a_tagged_corpus_left_untagged(fit, tagged):
    corpus = replace(tagged, texts=["a b", "I ran"], targets=[(2, 3), (2, 5)], tags=[tagged.tags[0], ()])
    space, X = fit(corpus, [TEMPLATES["pos"](window=0)])
    assert [space.names(row.indices) for row in X] == [["pos:NN"], ["pos:VBD"]]


def test_without_a_tagger_a_model_of_tags_refuses_raw_text(fit, apply, tagged, monkeypatch):
    monkeypatch.setattr("workbench.engine.base.errors.find_spec", lambda _: None)
    for template in ("pos", "conjunctions"):
        space, X = fit(tagged, template)
        assert (apply(space, tagged) == X.toarray()).all()
        with pytest.raises(WorkbenchError, match="workbench install syntax"):
            apply(space, ["a [[b]]"])
    shapes_only, _ = fit(["a [[b]]"], "conjunctions")
    assert apply(shapes_only, ["a [[b]]"]).any()
    assert "workbench install syntax" in TEMPLATES["subcat"](parser="spacy").unavailable(tagged)


def test_a_model_of_another_tagset_warns_of_spacys(fit, tagged):
    raw = Corpus.from_texts(["a [[b]]"])
    assert fit(tagged, "pos")[0].warnings_for(raw) == []
    universal = replace(tagged, tags=[[(0, 1, "DET"), (2, 3, "NOUN")]] * 2)
    assert "Penn Treebank" in fit(universal, "pos")[0].warnings_for(raw)[0]
