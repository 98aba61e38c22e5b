"""Worked examples of each template."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

import workbench
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.corpus.corpus import Corpus, Numbers
from workbench.engine.features.defaults import default_templates
from workbench.engine.features.templates import TEMPLATES

JAIL = "The county jail [[served]] 11,166 meals last month"


def test_words_and_their_options(features):
    text = "The cats, the CAT!"
    assert features(text, "words") == {"the": 2, "cats": 1, ",": 1, "cat": 1, "!": 1}
    assert features(text, "words", {"punctuation": False}, stemming=True, stop_words=True) == {"cat": 2}
    assert set(features(text, "words", case="keep")) == {"The", "cats", ",", "the", "CAT", "!"}
    assert features("Häuser", "words", stemming=True, language="german") == {"haus": 1}


def test_runs_of_words_stay_inside_their_document(fit):
    space, X = fit(["a b a b", "c", "", "d e"], "bigrams trigrams", "count")
    assert space.names(range(space.size)) == [
        "bigram:a b",
        "bigram:b a",
        "bigram:d e",
        "trigram:a b a",
        "trigram:b a b",
    ]
    assert X.toarray().tolist() == [[2, 1, 0, 1, 1], [0] * 5, [0] * 5, [0, 0, 1, 0, 0]]


@pytest.mark.parametrize(("analyzer", "across"), [("char_wb", False), ("char", True)])
def test_character_runs_match_scikit_learn(features, analyzer, across):
    text = "Naïve bananas 很好吃的 win£100"
    oracle = CountVectorizer(analyzer=analyzer, ngram_range=(2, 5))
    counts = oracle.fit_transform([f" {text} " if across else text]).toarray()[0]
    names = [name.replace(" ", "_") for name in oracle.get_feature_names_out()]
    assert features(text, "char-ngrams", {"across-words": across}) == dict(zip(names, counts, strict=True))


def test_built_in_patterns(features):
    found = features("WIN $50 or £9.99!! Ring 0800 123 4567, www.win.example or a@b.example. I", "patterns")
    assert found == {"CAPS": 1, "$dd": 2, "!!": 1, "phone": 1, "URL": 1, "email": 1, "digits": 6}
    assert features("I met Al in May!", "patterns") == {}


def test_own_patterns_see_one_document_at_a_time(fit):
    own = TEMPLATES["patterns"](built_in=False, custom=r"opening = ^\w+" + "\n" + r"pair = a\s+b")
    space, X = fit(["x a", "b a b", "!"], [own], "count")
    assert space.names([0, 1]) == ["pattern:opening", "pattern:pair"]
    assert X.toarray().tolist() == [[1, 0], [1, 1], [0, 0]]


@pytest.mark.parametrize(
    "line", ["bad = (", "no name", "= a", "huge = ((a{999}){999}){999}", "deep = " + "(" * 5000]
)
def test_a_bad_pattern_is_refused_as_it_is_set(line):
    with pytest.raises(WorkbenchError, match="pattern"):
        TEMPLATES["patterns"](custom=line)


def test_a_runaway_pattern_is_stopped(features):
    with pytest.raises(WorkbenchError, match='"slow" took too long on document 1'):
        features("a" * 60 + "!", "patterns", {"custom": "slow = ^(a|aa)+$"})


def test_length_and_layout(features):
    assert set(features("One, two three.", "length")) == {
        "3-4 words",
        "9-16 characters",
        "mean word length 3.5",
    }
    assert set(features("> HI\n> THERE\n\n<b>OK</b>", "layout")) == {
        "3-4 lines", "20-50% blank lines", "no indented lines", "20-50% quoted lines",
        "over 50% capitals", "HTML",
    }  # fmt: skip


def test_negation_ends_with_its_clause_and_its_document(features, fit):
    assert set(features("It isn't very good, really; not bad but dull", "negation")) == {
        "very",
        "good",
        "bad",
    }
    assert fit(["not good not", "fine"], "negation")[0].size == 1


def test_lexicon(features, fit):
    lists = {"lists": ["food: Soup, ice cream, bak*, baked, 米饭", "cold: ice"]}
    assert features("soup, baked ICE cream and ice 吃米饭", "lexicon", lists) == {"food": 4, "cold": 2}
    _, X = fit(["ice", "cream", "", "soup"], [TEMPLATES["lexicon"](**lists)], "count")
    assert X.toarray().tolist() == [[1, 0], [0, 0], [0, 0], [0, 1]]
    with pytest.raises(WorkbenchError, match="NAME: ENTRY"):
        TEMPLATES["lexicon"](lists="soup rice")


def test_fields_and_mail_addresses(features):
    fields = {"from": ["Al <Al@Mail.example>"], "known": ["Yes"], "empty": [""], "agent": ["mutt " * 9]}
    corpus = Corpus.from_texts(["hi"], fields=fields)
    assert features(corpus, "metadata") == {
        "from=al@mail.example": 1, "from domain=mail.example": 1, "known=yes": 1, "agent has mutt": 9,
    }  # fmt: skip
    assert features(corpus, "metadata", {"fields": "known,empty"}) == {"known=yes": 1}
    with pytest.raises(WorkbenchError, match='no field "kown": choose from from, known'):
        features(corpus, "metadata", {"fields": "kown"})


def test_powers_and_products(features):
    corpus = replace(Corpus.from_texts([""]), numbers=Numbers(("y", "x"), sparse.csr_matrix([[3.0, -2.0]])))
    found = features(corpus, "metadata", {"degree": 2, "products": True})
    assert found == {"x": -2, "y": 3, "x^2": 4, "y^2": 9, "x × y": -6}


def test_the_context_of_a_target(features):
    assert set(features(JAIL, "context")) == {"the", "county", "jail", "11,166", "meals", "last", "month"}
    assert set(features(JAIL, "context", {"window": 1})) == {"jail", "11,166"}
    assert set(features(JAIL, "context-stems")) == {"counti", "jail", "11,166", "meal", "last", "month"}
    assert set(features(JAIL, "local-context", {"window": 2})) == {"county", "jail", "11,166", "meals"}
    assert features(JAIL, "target-form", stemming=True) == {"served": 1}
    assert set(features("He [[serves]] as a judge", "collocations")) == {
        "he _", "_ as", "<start> he _", "he _ as", "_ as a", "<start> * _", "_ * a",
    }  # fmt: skip


def test_a_target_inside_a_word_or_of_several_words(features):
    assert set(features("é l'[[avocat]]s", "collocations", {"window": 1})) == {"' _", "_ s", "' _ s"}
    assert features("in [[New  York]] now", "target-form") == {"new york": 1}


def test_shapes(features):
    assert set(features("to [[McCoy]] 1,200", "target-shape", {"affixes": 2})) == {
        "XxXx", "m-", "mc-", "-y", "-oy", "x _", "-to _", "_ d,d", "_ -200",
    }  # fmt: skip
    assert "x-[Xx]-Xx" in features("in [[New]] York", "conjunctions", {"tags": False})


def test_the_corpus_own_tags(features):
    tags = [[(0, 2, "IN"), (3, 6, "NNP"), (7, 11, "ODD")]]
    corpus = replace(Corpus.from_texts(["in [[New]] York"]), tags=tags)
    assert set(features(corpus, "pos")) == {"<start> * _", "IN _", "NNP", "_ ODD", "_ * <end>"}
    assert {"IN [NNP]", "IN [NNP] ODD"} <= set(features(corpus, "conjunctions"))


def test_defaults_follow_the_kind_and_size_of_corpus():
    def names(corpus):
        return {template.name for template in default_templates(corpus)}

    with_field = Corpus.from_texts(["short"], fields={"source": ["a"]})
    assert names(with_field) == {"words", "bigrams", "char-ngrams", "patterns"}
    assert names(Corpus.from_texts(["long " * 200])) == {"words"}
    assert names(Corpus.from_texts(["很长" * 500])) == {"words", "bigrams"}
    assert names(Corpus.from_texts(["many " * 20] * 60_000)) == {"words", "bigrams"}
    assert {"context", "subcat", "object-head"} < names(Corpus.from_texts([JAIL]))
    table = Numbers(("x",), sparse.csr_matrix(np.ones((1, 1))))
    assert names(replace(Corpus.from_texts([""]), numbers=table)) == {"metadata"}


@pytest.fixture
def own_template():
    @workbench.register_template
    class Opening(workbench.DocumentTemplate):
        name = "opening"
        count: int = workbench.option(1, "Words to take.", low=1)

        def features(self, document):
            yield " ".join(document.words[: self.count])
            yield "inverse length", 1 / len(document.words)

    yield Opening
    TEMPLATES.remove("opening")


def test_a_users_template_trains_saves_and_predicts(own_template, features, tmp_path):
    assert features("Who is it ?", "opening", {"count": 2}) == {"who is": 1, "inverse length": 0.25}
    corpus = Corpus.from_texts(["who is it", "who was she", "it is who", "it was who"], list("qqss"))
    workbench.train(corpus, templates=["opening"]).save(tmp_path / "own.wbmodel")
    assert workbench.load_model(tmp_path / "own.wbmodel").predict(["Who goes there", "It is I"]) == ["q", "s"]


def test_a_fault_in_a_users_template_names_the_document(own_template, fit):
    with pytest.raises(WorkbenchError, match="opening failed on document 2: ZeroDivisionError"):
        fit(["a", ""], "opening")


def test_a_users_options_are_never_silently_lost():
    members = {"name": "own", "count": workbench.option(1, "Words."), "features": lambda *_: ()}
    with pytest.raises(WorkbenchError, match="register_template"):
        type("Own", (workbench.DocumentTemplate,), members)()


@pytest.mark.parametrize("name", ["words", "word", "", "a:b"])
def test_a_users_template_cannot_take_a_name_in_use(name):
    with pytest.raises(WorkbenchError, match="name"):
        workbench.register_template(type("Own", (workbench.DocumentTemplate,), {"name": name}))
