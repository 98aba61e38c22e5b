import random

import pytest

import workbench
from workbench import Corpus, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.health import health
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.settings import FeatureOptions
from workbench.engine.features.text.cleaning import RULES, Cleaning, squeezed

CASES = [
    ("headers", "From: a@b.org\nSubject: Hi\n there\n\nNote: this stays", "Note: this stays"),
    ("headers", "Note: one line\n\nis no header", "Note: one line\nis no header"),
    ("quotes", "On Monday, A wrote:\n> old\n>> older\nnew 3 > 2", "new 3 > 2"),
    ("quotes", "new\r\n-----Original Message-----\r\nFrom: A\r\nold", "new"),
    ("quotes", "new\n\nFrom: A\nSent: Monday\nold", "new"),
    ("footers", "Help me\n-- \nSupport desk\nRoom 4", "Help me"),
    ("footers", "Help me\n\nKind regards,\nSupport desk", "Help me"),
    ("footers", "Thanks\nfor the help", "Thanks\nfor the help"),
    ("footers", "Help me\nSent from my phone", "Help me"),
    ("urls", "see https://example.org/a?b=1 or write to a.b@example.org now", "see or write to now"),
    ("dates", "on 2024-03-01, 1/3/24 or Monday 3rd March 2024 at 9:30 pm", "on , or at"),
    ("dates", "May I have 3 of version 1.2.10", "May I have 3 of version 1.2.10"),
    ("html", "<p class='a'>caf&eacute; &amp; 1 < 2</p><script>x()</script>", "café & 1 < 2"),
    ("html", "write to <a@example.org>", "write to <a@example.org>"),
]


@pytest.mark.parametrize(("rule", "text", "left"), CASES)
def test_what_each_rule_leaves(rule, text, left):
    assert squeezed(Cleaning((rule,)).apply(text)) == left


def test_every_character_keeps_its_place():
    pieces, chance = [piece for _, text, _ in CASES for piece in (text, *text.split())], random.Random(0)
    for _ in range(300):
        text = "".join(chance.choice(pieces) + chance.choice(" \n") for _ in range(8))
        cleaned = Cleaning(tuple(name for name in RULES if name != "html"), (r"o\w",)).apply(text)
        assert all(new in (old, " ") for old, new in zip(text, cleaned, strict=True))
        assert len(Cleaning(tuple(RULES)).apply(text + "&#128512;&nGt;")) == len(text) + 14


def test_the_target_is_never_hidden():
    assert Cleaning(("quotes",)).apply("> a plant\nb", (4, 9)) == "    plant\nb"


@pytest.mark.parametrize("values", [{"clean": "quotes,soap"}, {"clean_patterns": ["("]}])
def test_a_wrong_choice_is_refused(values):
    with pytest.raises(WorkbenchError, match=r"soap|regular expression"):
        FeatureOptions(**values)


def signed():
    said = ["the parcel came late", "my card was charged twice", "where is my order", "please send a refund"]
    texts = [
        f"{said[n % 4]} {said[n // 4 % 4]} case{n} n{n} m{n}\n-- \nDesk number {'one' if n % 2 else 'two'}"
        for n in range(40)
    ]
    return Corpus.from_texts(texts, ["a", "b"] * 20)


def test_a_saved_model_cleans_and_its_highlights_land(tmp_path):
    corpus = signed()
    workbench.train(corpus, templates="words,char-ngrams", clean=["footers", "quotes"]).save(
        tmp_path / "m.wbmodel"
    )
    model = workbench.load_model(tmp_path / "m.wbmodel")
    space = model.tasks[""].space
    names = space.names(range(space.size))
    assert not [name for name in names if "desk" in name]
    assert "Desk" in corpus.texts[0]
    text = "> the parcel came\nmy parcel"
    assert (model.scores([text]) == model.scores(["my parcel"])).all()
    cache = FeatureCache(Corpus.from_texts([text], ["a"]))
    assert space.spans(cache, 0, [names.index("word:parcel")]) == [[(21, 27)]]


def test_one_cache_serves_recipes_with_and_without_cleaning():
    cache = FeatureCache(signed())
    found = [
        cache.source(FeatureOptions(clean=clean).wording, Progress()).tokens.types.tolist()
        for clean in ("", "footers", "")
    ]
    assert ["Desk" in types for types in found] == [True, False, True]


def test_health_points_out_lines_that_recur_within_one_class():
    corpus = signed()
    [finding] = [each for each in health(corpus).findings if each.kind == "recurring-lines"]
    assert "Desk number" in finding.message
    mixed = Corpus.from_texts(corpus.texts, list("aabb") * 10)
    assert "recurring-lines" not in [each.kind for each in health(mixed).findings]
