"""Learning from a codebook: the figures in docs/accuracy.md.

python benchmarks/codebook.py CORPORA CODEBOOKS [scores|harm|edits ...] [NAME ...]

CODEBOOKS holds 20news.csv, mr.csv and trec6.csv. `scores` opens the test parts. `harm` reads training parts
only, and NAME limits it to some of `SOURCES`. `edits` times the answer to a changed description.
The descriptions here are model-written.
"""

import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

import workbench
from workbench import Corpus
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.edits import with_codebook
from workbench.engine.corpus.labels.codebook import Codebook, Definition
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.renaming import renamed
from workbench.engine.features.templates.embedding import Embedding
from workbench.engine.labelling.codebook_effect import codebook_effect
from workbench.engine.labelling.session import LabellingSession
from workbench.engine.model.recipe import Recipe
from workbench.engine.reading.codebooks import read_codebook
from workbench.engine.runs.codebook_data import reading_order, unit_vectors
from workbench.engine.runs.experiment import Experiment
from workbench.engine.workflows.codebooks import codebook_recipe
from workbench.engine.workflows.starting import start_project

P = Progress()
DRAWS = (101, 102, 103)
# By name: the path, how many texts are used, and a file of CODEBOOKS or the descriptions. {} is names alone.
SOURCES: dict[str, tuple[str, int, str | Mapping[str, str]]] = {
    "Banking77": ("banking77/train.csv", 10_000, {}),
    "20 Newsgroups": ("20news-bydate.tar.gz", 4500, "20news.csv"),
    "MR": ("mr", 4000, "mr.csv"),
    "TREC-6": ("trec/train_5500.label", 4000, "trec6.csv"),
    "SST-5": ("sst5/train.txt", 4000, {
        "0": "a terrible, awful movie", "1": "a weak, disappointing movie",
        "2": "an average movie, neither good nor bad", "3": "a good, enjoyable movie",
        "4": "a wonderful, brilliant masterpiece",
    }),
    "SMS": ("sms/SMSSpamCollection", 4000, {
        "ham": "A personal message between friends or family",
        "spam": "An advert, prize or offer that asks you to call or text a number",
    }),
    "YouTube": ("youtube-spam", 2000, {
        "0": "A comment about the song or the video",
        "1": "Asks people to subscribe, or to check out a channel or a link",
    }),
    "SpamAssassin": ("spamassassin.tar.gz", 600, {
        "ham": "A personal mail, a newsletter or a discussion on a mailing list",
        "spam": "Unsolicited advertising: offers of money, loans, pills or adult sites",
    }),
    "waimai": ("waimai_10k.csv", 2000, {"0": "难吃，送餐太慢，差评", "1": "好吃，送餐很快，好评"}),
    "emotion": ("formats/emotion_test.jsonl", 2000, {}),
    "Gallup": ("formats/Gallup.csv", 1000, {
        "Negative": "I will vote against him", "Positive": "I will vote for him",
    }),
    "cheese": ("formats/cheeseDisease.train", 2000, {"1": "a cheese", "2": "a disease"}),
    "books": ("formats/book-excerpts.tab", 200, {
        "adult": "a novel for adults", "children": "a story for children",
    }),
    "MALLET": ("formats/mallet-training.tsv", 200, {"physics": "physics", "stats": "statistics"}),
    "Reuters": ("reuters.tar.gz", 2500, {
        "earn": "company earnings and profits", "acq": "mergers and acquisitions", "crude": "crude oil",
        "money-fx": "foreign exchange and money markets", "interest": "interest rates", "ship": "shipping",
    }),
    "cooking": ("formats/cooking.stackexchange.txt", 4000, {}),
    "serve": ("senses/serve-v.train.xml", 4000, {
        "SERVE10": "provide food or drink to someone", "SERVE2": "function as something, or fulfil a purpose",
        "SERVE12": "hold an office or do duty, as in the army, on a board or in prison",
        "SERVE6": "provide an area or customers with a service, such as flights",
    }),
    "line": ("senses/line.pos", 4000, {
        "cord": "a rope, cord or string", "division": "a boundary or distinction between two things",
        "formation": "a queue of people waiting one behind another", "phone": "a telephone connection",
        "product": "a range of products that a company sells",
        "text": "a row of written or spoken words, as in a play or poem",
    }),
    "plant": ("senses/plant.wsd", 200, {
        "plant%factory": "a factory or industrial building where things are made",
        "plant%living": "a living organism such as a flower, tree or herb",
    }),
    "crane": ("senses/crane.wsd", 200, {
        "crane%bird": "a large wading bird with long legs and neck",
        "crane%machine": "a machine that lifts and moves heavy objects",
    }),
    "bass": ("senses/bass.wsd", 200, {
        "bass%fish": "a kind of fish caught in lakes or the sea",
        "bass%music": "the lowest part in music, or an instrument or singer with a low voice",
    }),
}  # fmt: skip
# Of texts with several labels, only the commonest labels are kept.
MOST_LABELS = 20


def _part(corpus: Corpus, name: str) -> Corpus:
    return replace(corpus.take(np.flatnonzero(np.array(corpus.parts) == name)), parts=None)


def _mr_parts(folder: Path) -> tuple[Corpus, Corpus]:
    """MR has no test part of its own, so 2,000 random sentences are one."""
    corpus = workbench.read(folder / "mr")
    test, train = np.split(np.random.default_rng(0).permutation(len(corpus)), [2000])
    return corpus.take(np.sort(train)), corpus.take(np.sort(test))


def _with_labels(corpus: Corpus, rows: np.ndarray) -> Corpus:
    kept = set(rows.tolist())
    return replace(corpus, labels=[own if row in kept else () for row, own in enumerate(corpus.labels)])


def _per_class(y: np.ndarray, count: int, seed: int) -> np.ndarray:
    chance = np.random.default_rng(seed)
    return np.sort(
        np.concatenate([chance.permutation(np.flatnonzero(y == at))[:count] for at in np.unique(y)])
    )


def scores(folder: Path, codebooks: Path, names: list[str]) -> Iterator[str]:
    def score(train: Corpus, test: Corpus, codebook: object, count: int = 0, seed: int = 0) -> float:
        given = _with_labels(train, _per_class(train.y, count, seed))
        return 100 * workbench.evaluate(given, test=test, codebook=codebook).accuracy

    if "Banking77" in names:
        train, test = (workbench.read(folder / "banking77" / name) for name in ("train.csv", "test.csv"))
        bare = dict.fromkeys(train.classes, "")
        yield f"Banking77, names alone: {score(train, test, bare):.1f}"
        for count in (1, 3, 10):
            found = [score(train, test, bare, count, seed) for seed in DRAWS]
            yield f"Banking77, {count} a class: {np.mean(found):.1f} ({', '.join(f'{x:.1f}' for x in found)})"
    if "MR" in names:
        yield f"MR: {score(*_mr_parts(folder), codebooks / 'mr.csv'):.1f}"
    if "20 Newsgroups" in names:
        news = workbench.read(folder / "20news-bydate.tar.gz")
        found = score(_part(news, "train"), _part(news, "test"), codebooks / "20news.csv")
        yield f"20 Newsgroups: {found:.1f}"


def _training_part(name: str, folder: Path, codebooks: Path) -> Corpus:
    path, most, descriptions = SOURCES[name]
    paths = sorted((folder / path).glob("*.csv")) if name == "YouTube" else [folder / path]
    corpus = _mr_parts(folder)[0] if name == "MR" else workbench.read(*paths)
    corpus = _part(corpus, "train") if "test" in (corpus.parts or ()) else replace(corpus, parts=None)
    if name == "TREC-6":
        corpus = renamed(corpus, {label: label.partition(":")[0] for label in corpus.classes})
    if name == "SpamAssassin":
        corpus = renamed(corpus, {label: "ham" if "ham" in label else "spam" for label in corpus.classes})
    if corpus.multi_label:
        rare = sorted(corpus.classes, key=corpus.class_counts.__getitem__)[:-MOST_LABELS]
        corpus = renamed(corpus, dict.fromkeys(rare, ""))
    corpus = corpus.take(reading_order(corpus, corpus.labelled, P)[:most])
    if isinstance(descriptions, str):
        return with_codebook(corpus, read_codebook(codebooks / descriptions, P))
    return with_codebook(
        corpus, Codebook(tuple(Definition(each, descriptions.get(each, "")) for each in corpus.classes))
    )


def _gains(corpus: Corpus, uneven: bool) -> Iterator[str]:
    """A quarter of the texts are scored, or half of a few. Uneven classes range from 9:1 to 98:1."""
    train, scored = np.split(np.arange(len(corpus)), [len(corpus) * (3 if len(corpus) > 1000 else 2) // 4])
    kept = np.ones(len(corpus.classes))
    if uneven:
        shares = np.random.default_rng(7).permutation(1 / (1 + 8 * np.arange(len(kept)) / np.log2(len(kept))))
        kept = shares / np.maximum(np.bincount(corpus.y, minlength=len(kept)), 1)
        kept = np.minimum(kept / kept[shares.argmax()], 1)
        train = train[np.random.default_rng(7).random(len(train)) < kept[corpus.y[train]]]
    parts = np.where(np.isin(np.arange(len(corpus)), train), "train", "test").tolist()
    whole = Experiment(replace(corpus, parts=parts))
    recipe = codebook_recipe(Recipe.default(corpus), corpus)

    def share_right(best: np.ndarray) -> float:
        """Of several labels, whether the best one is right."""
        return 100 * np.average(
            corpus.marks[scored].toarray()[np.arange(len(best)), best], weights=kept[corpus.y[scored]]
        )

    def score(rows: np.ndarray, unlabelled: bool) -> float:
        model = Experiment(_with_labels(whole.corpus, rows), whole).fit(
            recipe.with_settings({"unlabelled": unlabelled}), rows, P
        )
        return share_right(whole.evaluate(model, scored, P).predicted)

    meaning, phrases = (
        recipe.with_templates([Embedding()]),
        [corpus.codebook[name] for name in corpus.classes],
    )
    written = Experiment(Corpus.from_texts([each.description or each.name_in_words for each in phrases]))
    descriptions = unit_vectors(written.cache, meaning, np.arange(len(phrases)), P)
    plain = share_right((unit_vectors(whole.cache, meaning, scored, P) @ descriptions.T).argmax(axis=1))
    yield f"{plain:.1f} | {score(train[:0], True) - plain:+.1f}"
    for draw in (
        lambda seed: train[_per_class(corpus.y[train], 3, seed)],
        lambda seed: np.sort(np.random.default_rng(seed).permutation(train)[: min(100, len(train) // 3)]),
    ):
        gains = [score(rows, True) - score(rows, False) for rows in map(draw, DRAWS)]
        yield f"{np.mean(gains):+.1f} ({min(gains):+.1f})"


def harm(folder: Path, codebooks: Path, names: list[str]) -> Iterator[str]:
    yield "| Corpus | Cosine | Gain, no labels | 3 labels a class (worst draw) | 100 at random (worst draw) |"
    for name in names:
        corpus = _training_part(name, folder, codebooks)
        for uneven in (False, True):
            yield f"| {name}{', uneven' * uneven} | {' | '.join(_gains(corpus, uneven))} |"


def edits(folder: Path, codebooks: Path, names: list[str]) -> Iterator[str]:
    """From a changed description to all that the Codebook tab shows, on Banking77's 10,003 texts."""
    labelled = workbench.read(folder / "banking77/train.csv")
    project = start_project(Corpus.from_texts(labelled.texts), (), {}, P)
    project.seal.reserve_pool(project.corpus, P)
    split = project.experiment.split(project.recipe, P)
    session, seconds = LabellingSession(project, split.visible(len(labelled)), split.pool), []
    first, *others = map(Definition, labelled.classes)
    for count in range(6):
        edited = Definition(first.name, f"{first.name_in_words}, as asked {count} times")
        project.relabel(Relabelling({}, codebook=Codebook((edited, *others))), "edit a class")
        session.text_map = session.text_map or session.mapping()(P)
        started = time.perf_counter()
        if found := session.training()(P):
            codebook_effect(found, session.text_map, P)
        seconds.append(time.perf_counter() - started)
    yield f"An edit, with {project.recipe.learner.name}: {np.median(seconds[1:]):.2f} s"


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    chosen = [name for name in SOURCES if name in sys.argv[3:]] or list(SOURCES)
    for work in (each for each in (scores, harm, edits) if each.__name__ in sys.argv[3:]):
        for line in work(Path(sys.argv[1]), Path(sys.argv[2]), chosen):
            print(line, flush=True)
