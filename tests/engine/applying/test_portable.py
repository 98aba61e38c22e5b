import json
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench
from workbench.engine.applying.portable.export import portable_recipe

PIECES = [
    "free", "FREE", "Win", "l'eau", "don’t", "11,166", "a_b",
    "$5.00", "5 €", "!!", "http://x.y/z", "a@b.co", "ﬁn", "+44 7700 900123",
    "é", "e\u0301", "É\u0301A", "ΣΑΣ", "İ", "中文", "ไทย",
    "👨\u200d👩", "🇬🇧🇫🇷", "👍🏽", "\u00ad", "٣٣", "plant", "Plants",
    "[[plant]]", "[[ bank ]]", "<head>x</head>", "bank", "the", "\n", "\n> ",
    "\n--\n", "\r\n", "\nRegards,\n", "From: a\nSent: b\n", "3 May 2020", "\x1c", "\u2003",
    "'", ".", "_", '"""', "\\", "\ud800",
]  # fmt: skip
TEXTS = st.lists(st.one_of(st.sampled_from(PIECES), st.just(" "), st.text(max_size=3)), max_size=25).map(
    "".join
)
AROUND = ["context", "local-context", "collocations", "target-form"]
RECIPES = {
    "usual": {},
    "bayes": {"learner": "naive-bayes", "templates": ["words", "trigrams"], "case": "keep", "tokeniser": 1},
    "bernoulli": {
        "learner": "naive-bayes",
        "variant": "bernoulli",
        "stop_words": True,
        "words.punctuation": False,
    },
    "textbook": {"learner": "maxent", "weighting": "tfidf-textbook", "char-ngrams.across-words": True},
    "perceptron": {"learner": "perceptron", "weighting": "binary", "min_count": 2},
    "patterns": {
        "learner": "nbsvm",
        "patterns.custom": (r"w = \b\w{3}\b", r"p = [\p{P}\d]\S", r"b = (?i)\Be"),
    },
    "cleaned": {"clean": "headers,quotes,footers,urls,dates", "clean_patterns": (r"^\W+",)},
    "senses": {"templates": [*AROUND, "words"], "context.window": 3, "collocations.window": 3},
    "words": {"templates": AROUND, "clean": "quotes"},
    "threshold": {"threshold": 0.3},
}


def corpus_for(name):
    chance = np.random.default_rng(0)
    some = [each for each in PIECES if "[[" not in each and "<" not in each] + [" "] * 25
    texts = ["".join(some[at] for at in chance.integers(len(some), size=24)) for _ in range(150)]
    labels = chance.choice(['a"""\nb', "\\", "ü"][: 2 if name in ("threshold", "perceptron") else 3], 150)
    if name not in ("senses", "words"):
        return workbench.Corpus.from_texts(texts, labels)
    words = ["plant", "bank"] * 75 if name == "words" else ["plant"] * 150
    marked = [f"{text[:20]} [[{word}]]{text[20:]}" for text, word in zip(texts, words, strict=True)]
    corpus = workbench.Corpus.from_texts(marked, labels)
    return replace(corpus, tasks=words) if name == "words" else corpus


@pytest.fixture(scope="module", params=RECIPES)
def exported(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "classifier.py"
    model = workbench.train(corpus_for(request.param), **RECIPES[request.param])
    workbench.export(model, path)
    return model, path


def agree(model, texts, scores, labels):
    expected = model.scores(texts)
    np.testing.assert_allclose(scores, expected, atol=1e-3)
    with np.errstate(invalid="ignore"):
        clear = ~(np.diff(np.sort(expected)[:, -2:])[:, 0] < 1e-3)
    assert np.array_equal(np.array(labels)[clear], np.array(model.predict(texts))[clear])


@pytest.mark.slow
def test_any_text_scores_the_same_with_the_standard_library_alone(exported):
    model, path = exported
    program = (
        "import json, runpy, sys; m = runpy.run_path(sys.argv[1])\n"
        "for line in sys.stdin: texts = json.loads(line); "
        "print(json.dumps([m['classes'], m['scores'](texts), m['predict'](texts)]), flush=True)"
    )
    command = [sys.executable, "-I", "-S", "-c", program, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:

        @settings(max_examples=40, deadline=None, derandomize=True)
        @given(st.lists(TEXTS, min_size=8, max_size=8))
        def check(texts):
            print(json.dumps(texts), file=child.stdin, flush=True)
            classes, scores, labels = json.loads(child.stdout.readline())
            assert classes == model.classes
            agree(model, texts, scores, labels)

        check()


def test_run_as_a_program_it_labels_lines(tmp_path):
    workbench.export(workbench.train(workbench.read("sample:spam")), path := tmp_path / "m.py")
    done = subprocess.run(
        [sys.executable, "-I", "-S", path],
        input=b"claim your free prize\r\nsee you at home\n",
        capture_output=True,
    )
    assert done.stdout.split() == [b"spam", b"ham"]


@pytest.mark.parametrize(
    ("choices", "named"),
    [
        ({"stemming": True}, "stemming"),
        ({"clean": "html"}, "cleaning of html"),
        ({"learner": "tree"}, "tree"),
        ({"templates": ["words", "length"]}, "length"),
        ({"patterns.custom": ("near = (?:cash){e<=1}",)}, "near"),
    ],
)
def test_what_it_cannot_do_is_named_and_the_offer_works(choices, named, tmp_path):
    corpus = workbench.read("sample:spam")
    model = workbench.train(corpus, **choices)
    with pytest.raises(workbench.WorkbenchError, match=f"because it uses .*{named}.*Train it again"):
        workbench.export(model, tmp_path / "m.py")
    workbench.export(
        workbench.train(corpus, recipe=portable_recipe(model.recipe)[0].to_json()), tmp_path / "m.py"
    )
    assert runpy.run_path(str(tmp_path / "m.py"))["classes"] == ["ham", "spam"]
