import gc
import json
import random
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import chi2_contingency
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import StandardScaler

import workbench
from workbench.engine.base.errors import Cancelled, WorkbenchError
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus, Numbers
from workbench.engine.features import assembly, memory
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.of_document import word_spans
from workbench.engine.features.space import FeatureSpace
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.features.templates.words import Words
from workbench.engine.features.text import source

AWKWARD = [
    "The county jail [[served]] 11,166 meals, NOT $5 soup!!", "", "[[served]]", "no target here", "  \n ",
    "很好[[吃]]的 😀 İstanbul ǅ cafe\u0301 \ud800 \0",
    "> He [[serves]] as a judge\n<b>never</b> soup", "a [[\u200b]] b",
    "She [[served]] soup to them", "un[[serve]]d _ \u0301 \u00ad",
]  # fmt: skip
OWN_OPTIONS = {"lexicon": {"lists": "food: soup, meal*"}, "conjunctions": {"tags": False}}
# Those for tokens need a corpus of sentences, and are tested with the taggers.
WITHOUT_MODELS = [
    each.name
    for each in TEMPLATES
    if not ("embedding" in each.name or each.name == "dependencies" or each.only_for_tokens)
]


def random_texts(count, seed=0, words=300):
    draw = random.Random(seed)
    return [
        " ".join(f"w{int(words ** draw.random())}" for _ in range(draw.randrange(40))) for _ in range(count)
    ]


def by_name(space, matrix, names):
    return matrix[:, [space.column(name) for name in names]]


def table(values):
    values = sparse.csr_matrix(np.array(values, dtype=float))
    names = tuple(f"x{column}" for column in range(values.shape[1]))
    return replace(Corpus.from_texts([""] * values.shape[0]), numbers=Numbers(names, values))


@pytest.fixture
def awkward():
    corpus = Corpus.from_texts(
        AWKWARD, fields={"from": [f"a{row % 3}@b.example" for row in range(len(AWKWARD))]}
    )
    return replace(corpus, tags=[[(*span, "NN") for span in word_spans(text)] for text in corpus.texts])


@pytest.mark.parametrize(
    ("weighting", "oracle"),
    [
        ("tfidf", TfidfVectorizer(sublinear_tf=True, min_df=2)),
        ("count", CountVectorizer(min_df=2)),
        ("binary", CountVectorizer(binary=True, min_df=2)),
    ],
)
def test_weightings_match_scikit_learn(fit, apply, weighting, oracle, monkeypatch):
    monkeypatch.setattr(assembly, "ENTRIES_AT_ONCE", 100)
    train, test = [*random_texts(80), "w1 " * 300 + "w2"], random_texts(30, seed=1)
    space, X = fit(train, "words", weighting, min_count=2)
    expected = oracle.fit_transform(train).toarray()
    names = [f"word:{word}" for word in oracle.get_feature_names_out()]
    assert space.size == len(names)
    assert (X.dtype, X.indices.dtype, X.indptr.dtype) == (np.float32, np.int32, np.int32)
    assert by_name(space, X.toarray(), names) == pytest.approx(expected, rel=1e-5)
    assert by_name(space, apply(space, test), names) == pytest.approx(
        oracle.transform(test).toarray(), rel=1e-5
    )
    assert by_name(space, space.mean_magnitude[None], names)[0] == pytest.approx(
        expected.mean(axis=0), rel=1e-5
    )
    assert (by_name(space, space.document_frequency[None], names) == (expected > 0).sum(axis=0)).all()


def test_textbook_tfidf_by_hand(fit):
    _, X = fit(["a a a a b c", "a b", "a", "a"], "words", "tfidf-textbook")
    assert X.toarray()[:2].tolist() == [[0, 1 / 4 * 1, 1 / 4 * 2], [0, 1, 0]]


def test_several_templates_are_balanced_and_the_row_has_length_one(fit):
    _, X = fit(["a b c d e"], "bigrams words")
    expected = np.array([4**-0.25] * 4 + [5**-0.25] * 5)
    assert X.toarray()[0] == pytest.approx(expected / np.linalg.norm(expected))


@pytest.mark.parametrize("name", WITHOUT_MODELS)
def test_every_template_gives_the_same_row_from_any_source(fit, apply, awkward, name):
    template = TEMPLATES[name]().with_values(OWN_OPTIONS.get(name, {}))
    cache = FeatureCache(awkward)
    space, X = fit(cache, [template], rows=np.arange(7))
    everything = space.transform(cache, np.arange(len(awkward)), Progress()).toarray()
    assert template.help.endswith(".") and template.example.startswith(f"{template.prefix}:")
    assert X.nnz and (everything[:7] == X.toarray()).all()
    facts, arrays = space.to_saved()
    loaded = FeatureSpace.from_saved(space.settings, (json.loads(json.dumps(facts, allow_nan=False)), arrays))
    names = space.names(range(space.size))
    assert [loaded.column(name) for name in names] == list(range(space.size))
    assert apply(loaded, awkward.take([])).shape == (0, space.size)
    for row, text in enumerate(awkward.texts):
        assert (apply(loaded, awkward.take([row])) == everything[row]).all()
        for spans in loaded.spans(cache, row, np.flatnonzero(everything[row])):
            assert all(0 <= start <= end <= len(text) for start, end in spans)


def test_rows_outside_training_and_the_order_of_templates_change_nothing(fit):
    train, held = random_texts(40), [f"secret {text}" for text in random_texts(40, seed=1)]
    alone, X = fit(train, "words bigrams", select=60)
    beside, Z = fit(held + train, "bigrams words", rows=np.arange(40, 80), select=60)
    assert (X != Z).nnz == 0
    assert alone.to_saved()[0] == beside.to_saved()[0]
    assert all(
        np.array_equal(array, beside.to_saved()[1][name]) for name, array in alone.to_saved()[1].items()
    )
    assert not len(beside.search("secret")) and beside.column("word:secret") is None


def test_the_size_of_chunks_changes_nothing(fit, awkward, monkeypatch):
    templates = [TEMPLATES[name]().with_values(OWN_OPTIONS.get(name, {})) for name in WITHOUT_MODELS]
    whole, X = fit(awkward, templates)
    monkeypatch.setattr(
        source, "slices_of", lambda sizes, _: (slice(row, row + 1) for row in range(len(sizes)))
    )
    pieces, Z = fit(awkward, templates)
    names = whole.names(range(whole.size))
    assert pieces.names(range(pieces.size)) == names and len(set(names)) == len(names)
    assert (X != Z).nnz == 0


def test_the_tokens_of_a_sentence_share_its_tokens(fit, apply):
    texts = ["[[Ann]] met Bo", "Ann [[met]] Bo", "Ann met [[Bo]]", "[[Bo]] left", "Bo [[left]]"]
    cache = FeatureCache(replace(Corpus.from_texts(texts), token_labelling=True))
    space, X = fit(cache, "words context collocations")
    assert len(cache.source(space.settings.options.wording, Progress()).tokens.ids) == 5
    assert (np.vstack([apply(space, [text]) for text in texts]) == X.toarray()).all()


def test_selection_keeps_the_best_by_chi_square(fit):
    texts, y = random_texts(90), np.arange(90) % 3
    everything, X = fit(texts, "words", "binary")
    tables = [[np.bincount(y[column == value], minlength=3) for value in (0, 1)] for column in X.toarray().T]
    scores = np.array([chi2_contingency(each, correction=False).statistic for each in tables])
    chosen, _ = fit(texts, y=y, select=10)
    kept = [everything.column(name) for name in chosen.names(range(chosen.size))]
    assert np.sort(scores[kept]) == pytest.approx(np.sort(scores)[-10:])


def test_selection_ranks_numbers_by_how_well_they_part_the_classes(fit):
    values = np.random.default_rng(0).normal(100, [1, 50, 1, 0], (40, 4))
    values[::2, 2] += 3
    assert fit(table(values), "metadata", select=1)[0].names([0]) == ["metadata:x2"]


def test_selection_on_random_labels_scores_near_chance():
    draw = random.Random(0)
    texts = [" ".join(f"w{draw.randrange(3000)}" for _ in range(100)) for _ in range(300)]
    corpus = Corpus.from_texts(texts, [draw.choice("ab") for _ in texts])
    assert 0.4 < workbench.evaluate(corpus, templates=["words"], select=50, cv=5).accuracy < 0.6


def test_numbers_are_standardised_on_the_training_rows(fit, apply):
    values = np.random.default_rng(0).normal([5, -2, 1e9, 0.1], [1, 3, 1, 0], (30, 4))
    values[::3, 0], values[1::4, 1] = 0, np.nan
    space, _ = fit(table(values), "metadata", rows=np.arange(20))
    expected = np.nan_to_num(StandardScaler().fit(values[:20]).transform(values))
    assert by_name(
        space, apply(space, table(values)), [f"metadata:x{at}" for at in range(4)]
    ) == pytest.approx(expected, abs=1e-5)
    assert np.isfinite(apply(space, table([[1e308, -np.inf, 0, 0]]))).all()


def test_a_wide_sparse_table_stays_sparse(fit):
    _, X = fit(table(np.eye(200) * 7), "metadata")
    assert X.nnz == 200 and X.data == pytest.approx(1)


def test_raw_text_that_lacks_fields_or_a_target_is_predicted_with_a_warning(fit, apply, awkward):
    raw = Corpus.from_texts(["soup"])
    space, _ = fit(table([[1], [3]]), "metadata")
    assert not apply(space, raw).any() and "was trained with (x0)" in space.warnings_for(raw)[0]
    space, _ = fit(awkward, "context collocations subcat metadata")
    assert space.names(np.flatnonzero(apply(space, raw))) == ["context:soup"]
    assert len(space.warnings_for(raw)) == 2 and space.warnings_for(awkward.take([0])) == []


def test_naming_finding_and_locating_columns(fit):
    space, _ = fit(["Call now, call", "ok"], "words bigrams char-ngrams patterns", banned=["word:ok"])
    assert space.counts["words"] == 3 and space.counts["patterns"] == 0
    assert space.names(space.ranges["words"]) == ["word:call", "word:now", "word:,"]
    assert space.names(space.search("L N")) == ["bigram:call now"]
    assert space.names(space.search("rd:n")) == ["word:now"]
    columns = [space.column(name) for name in ("word:call", "bigram:call now", "char:_no")]
    assert space.templates_of(columns) == ["words", "bigrams", "char-ngrams"]
    new_texts = FeatureCache(Corpus.from_texts(["other", "😀 CALL  now call"]))
    assert space.spans(new_texts, 1, columns) == [[(2, 6), (12, 16)], [(2, 11)], [(8, 10)]]
    assert space.unknown_words(new_texts, 1) == [(0, 1)]


@pytest.mark.parametrize(
    ("templates", "options", "message"),
    [
        ("", {}, "No template is switched on"),
        ("context", {}, "context needs a target word"),
        ("metadata", {}, "metadata needs fields"),
        ("words", {"min_count": 5}, "No features are left.*lower min-count from 5"),
        ([TEMPLATES["char-ngrams"](shortest=6)], {}, "must not exceed"),
    ],
)
def test_refusals_are_plain(fit, templates, options, message):
    with pytest.raises(WorkbenchError, match=message):
        fit(["a", "b"], templates, **options)


def test_a_recipe_too_large_for_memory_is_refused_before_it_is_built(fit, monkeypatch):
    monkeypatch.setattr(memory, "SMALL", 1000)
    monkeypatch.setenv("WORKBENCH_MEMORY_GB", "0.002")
    cache = FeatureCache(Corpus.from_texts(random_texts(1500)))
    with pytest.raises(WorkbenchError, match="Switch off char-ngrams"):
        fit(cache, "words char-ngrams")
    assert cache.nbytes < 20_000
    assert fit(cache, "words")[0].size


def test_damage_to_a_saved_space_is_noticed(fit):
    space, _ = fit(replace(table([[1], [2]]), texts=["aé bé", "c"]), "words metadata")
    facts, arrays = space.to_saved()
    for name, array in arrays.items():
        for damaged in (np.append(array, array.dtype.type(1)), array.astype(np.float16), array[None], None):
            broken = {key: value for key, value in {**arrays, name: damaged}.items() if value is not None}
            with pytest.raises(ValueError):
                FeatureSpace.from_saved(space.settings, (facts, broken))
    for lengths in ([2, 4, 1], [-1, 7, 1]):
        with pytest.raises(ValueError):
            FeatureSpace.from_saved(space.settings, (facts, {**arrays, "1-name-lengths": np.int32(lengths)}))
    for broken in (
        {},
        {**facts, "parts": []},
        {**facts, "parts": facts["parts"][:1]},
        {**facts, "parts": [1, 2]},
    ):
        with pytest.raises(ValueError):
            FeatureSpace.from_saved(space.settings, (broken, arrays))
    with pytest.raises(ValueError):
        FeatureSpace.from_saved(replace(space.settings, templates=(Words(),)), (facts, arrays))


def test_a_space_does_not_keep_its_corpus_alive(fit):
    corpus = Corpus.from_texts(["a [[b]] c"])
    alive = weakref.ref(corpus)
    was_on = gc.isenabled()
    gc.disable()
    try:
        space, _ = fit(corpus, "words collocations subcat")
        del corpus
        assert alive() is None and space.size
    finally:
        if was_on:
            gc.enable()


def test_threads_share_one_block_and_a_cancel_spoils_nothing(fit, monkeypatch):
    cache, built, real = FeatureCache(Corpus.from_texts(random_texts(500))), [], Words.blocks
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        fit(cache, progress=progress)
    monkeypatch.setattr(Words, "blocks", lambda self, source: built.append(self) or real(self, source))
    with ThreadPoolExecutor(4) as pool:
        matrices = [X for _, X in pool.map(lambda _: fit(cache), range(8))]
    assert len(built) == 1 and all((matrices[0] != X).nnz == 0 for X in matrices)


def test_a_space_outlives_the_blocks_that_its_cache_forgot(fit, monkeypatch):
    corpus = Corpus.from_texts(random_texts(50))
    full, lean = FeatureCache(corpus), FeatureCache(corpus, one_recipe=True)
    monkeypatch.setattr("workbench.engine.features.cache.BUDGET", 1)
    tiny = FeatureCache(corpus)
    for cache in (full, lean, tiny):
        space, X = fit(cache, "words bigrams")
        assert (space.transform(cache, np.arange(50), Progress()) != X).nnz == 0
    assert tiny.nbytes < lean.nbytes < full.nbytes
