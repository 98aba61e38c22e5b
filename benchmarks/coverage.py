"""Whether intervals and alarms mean what they say: the figures in docs/accuracy.md.

python benchmarks/coverage.py CORPORA [scores|ablation|worth|applying|drift|checks|agreement|bins ...]
python benchmarks/coverage.py CORPORA [checked_shares|changes|new_topics ...]

Each line gives how often a 95% interval held the truth, which must be at least 92%, or how often a test fired
with nothing to find, which must be at most 8%. The truth is the figure on thousands of held-out texts, from
which small samples are drawn. The exit status is 1 if a line fails.
"""

if __name__ == "coverage":
    # numba looks for a package of this name, and would find this file when any benchmark is run.
    raise ImportError("This is a benchmark, and not coverage.py.")

import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

import workbench
from workbench.engine.applying.batches import with_labels
from workbench.engine.applying.changes import CLEAR, LIKELY, Period, compare_periods
from workbench.engine.applying.label_counts import LabelCounts
from workbench.engine.applying.new_topics import find_new_topics
from workbench.engine.applying.tally import Tally
from workbench.engine.base.arrays import Array
from workbench.engine.base.progress import Progress
from workbench.engine.comparison import worth as worths
from workbench.engine.comparison.subsets import SubsetScorer
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import with_order
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import NONE
from workbench.engine.corpus.splitting.splits import NO_ROWS, Protocol, units
from workbench.engine.evaluation.agreement import agreement as agreement_of
from workbench.engine.evaluation.calibration import Reliability
from workbench.engine.evaluation.evaluation import Evaluation
from workbench.engine.evaluation.intervals import wilson_interval
from workbench.engine.evaluation.significance import between
from workbench.engine.model.codebook_recipe import with_meaning
from workbench.engine.model.recipe import Recipe
from workbench.engine.runs.batch import FileBatch, ModelVersion
from workbench.engine.runs.held_out import held_out_probabilities
from workbench.engine.runs.run import Run

P = Progress()
LEAST_COVERED, MOST_FIRED = 0.92, 0.08
Random = np.random.Generator


@dataclass(frozen=True)
class Rate:
    name: str
    outcomes: Sequence[bool]
    is_alarm: bool = False
    # A stricter limit than the usual one, and what else was measured on the same draws.
    limit: float | None = None
    remark: str = ""
    verb: str = ""

    @property
    def share(self) -> float:
        return float(np.mean(self.outcomes))

    @property
    def passes(self) -> bool:
        limit = (MOST_FIRED if self.is_alarm else LEAST_COVERED) if self.limit is None else self.limit
        return self.share <= limit if self.is_alarm else self.share >= limit

    def __str__(self) -> str:
        verb, mark = "fired" if self.is_alarm else "covered", "" if self.passes else "  FAILS"
        return (
            f"{self.name}: {self.verb or verb} {self.share:.1%} of {len(self.outcomes):,}{self.remark}{mark}"
        )


def holds(interval: Sequence[float], truth: float) -> bool:
    return bool(interval[0] - 1e-9 <= truth <= interval[1] + 1e-9)


def halves(corpus: Corpus, first: int, random: Random) -> tuple[Corpus, Corpus]:
    """About so many rows and the rest, with sentences and copies whole."""
    corpus = replace(corpus, parts=None)
    keys = random.random(len(corpus))[units(corpus, Protocol(), P)]
    inside = keys <= np.sort(keys)[first - 1]
    return corpus.take(np.flatnonzero(inside)), corpus.take(np.flatnonzero(~inside))


class Population:
    """Held-out answers, from which whole units are drawn with replacement."""

    def __init__(self, whole: Evaluation) -> None:
        assert whole.units is not None
        order = np.argsort(whole.units, kind="stable")
        self.members = np.split(order, np.flatnonzero(np.diff(whole.units[order])) + 1)

    def draw(self, count: int, random: Random) -> tuple[Array, Array]:
        """Positions, and the unit of each."""
        drawn = [self.members[at] for at in random.integers(len(self.members), size=count)]
        return np.concatenate(drawn), np.repeat(np.arange(count), list(map(len, drawn)))


def swapped(ours: Evaluation, theirs: Evaluation, where: Array) -> Evaluation:
    """With the other's answers in some rows."""
    own, other = ours.by_row, theirs.by_row
    return replace(ours, **{name: np.where(where, other[name].T, own[name].T).T for name in own})


def score_rates(name: str, run: Run, rival: Run, size: int, draws: int) -> Iterator[Rate]:
    """Each metric's interval, and the interval and test of a difference, on samples of so many units."""
    assert run.evaluation and rival.evaluation
    whole, other, random = run.evaluation, rival.evaluation, np.random.default_rng(0)
    population, found = Population(whole), defaultdict(list)
    gains = {metric: between(whole, other, metric).gain for metric in whole.metrics}
    for _ in range(draws):
        positions, unit = population.draw(size, random)
        ours, theirs = (each.subset(positions).in_units(unit) for each in (whole, other))
        # Two models that take each unit's answers from either of ours by a coin's toss are equally good.
        tossed = (random.random(size) < 0.5)[unit]
        equals = swapped(ours, theirs, tossed), swapped(theirs, ours, tossed)
        for metric, gain in gains.items():
            found[metric.title, False].append(holds(ours.score(metric).interval, whole.score(metric).value))
            found[f"gain in {metric.title}", False].append(
                holds(between(ours, theirs, metric).interval, gain)
            )
            found[f"test of {metric.title}", True].append(between(*equals, metric).significant)
    for (what, is_alarm), outcomes in found.items():
        yield Rate(f"{name}, {size} units, {what}", outcomes, is_alarm)


def ablation_rate(name: str, corpus: Corpus, size: int, grids: int) -> Rate:
    """How often a grid has any star when the labels are shuffled."""
    from workbench.engine.workflows.evaluate import score_ablation

    starred = []
    for seed in range(grids):
        random = np.random.default_rng(seed)
        some = corpus.take(random.permutation(len(corpus))[:size])
        some = replace(some, labels=[some.labels[at] for at in random.permutation(size)], parts=None)
        recipes = [Recipe.default(some).with_learner(each) for each in ("svm", "maxent", "naive-bayes")]
        starred.append(any(cell.significant for cell in score_ablation(some, recipes, P, None, None).cells))
    return Rate(f"{name}, a star in an ablation grid", starred, True)


def worth_rates(name: str, train: Corpus, rest: Corpus, size: int, draws: int) -> Iterator[Rate]:
    """The interval of each template's worth on a small test set, and the doubt from sampling the orders."""
    random = np.random.default_rng(0)
    run = workbench.evaluate(train, test=rest)
    names, scorer, covered, near = run.recipe.template_names, SubsetScorer(run, P), [], []
    totals = {each: scorer.by_unit(each, P) for each in worths.subsets_needed(names, [])}
    truth = worths.from_totals(run.metric, names, [], totals)
    for seed in range(draws):
        drawn = random.integers(len(totals[frozenset()]), size=size)
        found = worths.from_totals(run.metric, names, [], {each: own[drawn] for each, own in totals.items()})
        covered += [holds(found[each].interval, truth[each].share) for each in names]
        found = worths.from_totals(run.metric, names, worths.sampled_rounds(names, 2, seed), totals)
        near += [abs(found[each].share - truth[each].share) <= found[each].doubt + 1e-9 for each in names]
    yield Rate(f"{name}, a template's worth", covered)
    # With fewer templates, every order is always tried.
    if len(names) > 5:
        yield Rate(f"{name}, the doubt from sampled orders", near)


def mixed(corpus: Corpus, size: int, changed: bool, random: Random) -> Array:
    """Some rows, with the corpus's own mix of classes or with quite another."""
    if not changed:
        return random.permutation(len(corpus))[:size]
    weights = (random.dirichlet(np.ones(len(corpus.classes))) / np.maximum(np.bincount(corpus.y), 50))[
        corpus.y
    ]
    return random.choice(len(corpus), size, replace=False, p=weights / weights.sum())


def applying_rates(name: str, corpus: Corpus, learnt: int, size: int, models: int) -> Iterator[Rate]:
    """What Apply says of the accepted labels and of the shares."""
    found = defaultdict(list)
    for seed in range(models):
        random = np.random.default_rng(seed)
        train, rest = halves(corpus, learnt, random)
        model = workbench.train(train)
        for changed in (False, True) * 2:
            new, mix = rest.take(mixed(rest, size, changed, random)), "another mix" if changed else "same mix"
            results = model.apply(new.texts, P).for_review(P)
            right = np.array(
                [set(a) == set(b) for a, b in zip(results.record.labels, new.labels, strict=True)]
            )
            for least in (0, 0.8):
                findings, accepted = (
                    Tally(model, least).add(results, P).findings(P),
                    ~results.to_review(least),
                )
                if accepted.any() and findings.accepted:
                    found[f"accepted, {mix}"].append(holds(findings.accepted[1], right[accepted].mean()))
            for each, low, high in zip(model.classes, findings.shares.low, findings.shares.high, strict=True):
                if high - low < 1:
                    found[f"shares, {mix}"].append(holds((low, high), new.class_counts.get(each, 0) / size))
    for what, outcomes in sorted(found.items()):
        yield Rate(f"{name}, {what}", outcomes)


def drift_rates(name: str, corpus: Corpus, learnt: int, size: int, models: int) -> Iterator[Rate]:
    """The alarms on new texts of the very same kind."""
    found = defaultdict(list)
    for seed in range(models):
        order = np.random.default_rng(seed).permutation(len(corpus))
        model = workbench.train(corpus.take(order[:learnt]))
        said = workbench.apply(model, corpus.take(order[learnt : learnt + size]))
        found["changed words"].append(bool(said["changed_words"]))
        found["changed classes"].append(bool(said["changed_classes"]))
        found["many unfamiliar"].append(any("unfamiliar" in note for note in said["notes"]))
    for what, outcomes in found.items():
        yield Rate(f"{name}, {learnt} training texts, {what}", outcomes, True)


def checks_rate(name: str, corpus: Corpus, checks: int, draws: int) -> Rate:
    """The estimate of a run that learnt from chosen labels, here those of the shortest texts."""
    covered = []
    for seed in range(draws):
        work, rest = halves(corpus, 1000, np.random.default_rng(seed))
        chosen = np.argsort(list(map(len, work.texts)))[:300]
        checked = np.random.default_rng(seed).permutation(len(rest))[:checks]
        labelled = [(work, row, origins.IN_BULK) for row in chosen] + [
            (rest, row, origins.CHECK) for row in checked
        ]
        both = Corpus.from_texts(
            *zip(*((own.texts[at], own.labels[at][0]) for own, at, _ in labelled), strict=True)
        )
        run = workbench.evaluate(
            replace(both, origins=[origin for *_, origin in labelled]), templates=["words"]
        )
        truth = np.mean(np.array(run.model(P).predict(rest.texts)) == [own[0] for own in rest.labels])
        covered.append(holds(run.main_score["interval"], truth))
    return Rate(f"{name}, {checks} random checks", covered)


def agreement_rates(name: str, run: Run, size: int, draws: int) -> Iterator[Rate]:
    """With the corpus's labels as one coder, and a model as the other."""
    assert run.evaluation
    classes, random, found = np.array(run.corpus.classes), np.random.default_rng(0), defaultdict(list)
    first, second, order = classes[run.evaluation.truth], classes[run.evaluation.predicted], run.corpus.order
    truth = agreement_of(first.tolist(), second.tolist(), order, P).figures
    for _ in range(draws):
        drawn = random.integers(len(first), size=size)
        figures = agreement_of(first[drawn].tolist(), second[drawn].tolist(), order, P).figures
        for what, (_, *interval) in figures.items():
            found[what].append(holds(interval, truth[what][0]))
    for what, outcomes in found.items():
        yield Rate(f"{name}, {size} texts of two coders, {what}", outcomes)


def bin_rates(name: str, run: Run, size: int, draws: int) -> Iterator[Rate]:
    """The bars of the calibration plot, and a class's losses at a threshold."""
    assert run.evaluation
    whole, random, bars, losses = run.evaluation, np.random.default_rng(0), [], []
    claimed, population = held_out_probabilities(run, whole, P).max(axis=1), Population(whole)
    everything, truth = Reliability.of(claimed, whole.correct, whole.units), np.zeros(len(whole))
    for members, observed in zip(everything.members, everything.observed, strict=True):
        truth[members] = observed
    rarest = np.bincount(whole.truth).argmin()
    recall = whole.subset(whole.truth == rarest).accuracy
    for _ in range(draws):
        positions, unit = population.draw(size, random)
        found = Reliability.of(claimed[positions], whole.correct[positions], unit)
        bars += [
            holds(ends, truth[positions[some[0]]])
            for ends, some in zip(found.intervals, found.members, strict=True)
        ]
        if (own := whole.truth[positions] == rarest).any():
            losses.append(holds(whole.subset(positions).in_units(unit).subset(own).interval, recall))
    yield Rate(f"{name}, calibration bars", bars)
    yield Rate(f"{name}, one class's losses", losses)


def simulated_batch(shares: Array, right: float, size: int, random: Random) -> tuple[FileBatch, Array]:
    """Texts of these classes, whose model is right so often and otherwise takes any other class."""
    count = len(shares)
    truth = random.choice(count, size, p=shares)
    given = np.where(random.random(size) < right, truth, (truth + random.integers(1, count, size)) % count)
    return bare_batch(given, count), truth


def bare_batch(given: Array, classes: int) -> FileBatch:
    version = ModelVersion(tuple(map(str, range(classes))), lack="It has no held-out texts.")
    corpus = Corpus([""] * len(given), [()] * len(given), [""] * len(given))
    answers = [(name,) for name in version.classes]
    return FileBatch(corpus, version, [answers[at] for at in given.tolist()], np.zeros(len(given)))


def given_labels(batch: FileBatch, rows: Array, truth: Array, origin: str) -> FileBatch:
    known = len(batch.model.classes)
    answers = ((str(at) if at < known else NONE,) for at in truth[rows].tolist())
    return with_labels(batch, {row: (own, origin) for row, own in zip(rows.tolist(), answers, strict=True)})


def checked_share_rate(
    name: str, draw: Callable[[Random], tuple[FileBatch, Array]], checks: int, draws: int, chosen: str = ""
) -> Rate:
    """The intervals of shares after random checks, and their width against Wilson's for the checks alone.

    With `chosen`, a person also corrects half of the model's mistakes about one class, "before" or "after".
    """
    random, covered, widths = np.random.default_rng(0), [], []
    for _ in range(draws):
        batch, truth = draw(random)
        mistakes = NO_ROWS
        if chosen:
            mistakes = np.flatnonzero((truth == 0) & [own != ("0",) for own in batch.labels])[::2]
        first = mistakes if chosen == "before" else NO_ROWS
        checked = random.permutation(np.setdiff1d(np.arange(len(truth)), first))[:checks]
        batch = given_labels(
            given_labels(batch, mistakes, truth, origins.ONE_BY_ONE), checked, truth, origins.CHECK
        )
        shares = LabelCounts(batch.model).add(replace(batch, labelled_first=first), None, P).shares()
        ids = np.arange(len(batch.model.classes))
        real, seen = ((some[:, None] == ids).mean(axis=0) for some in (truth, truth[checked]))
        covered.append([holds((shares.low[at], shares.high[at]), real[at]) for at in ids])
        alone = sum(np.ptp(wilson_interval(each * checks, checks)) for each in seen)
        widths.append(((shares.high - shares.low)[ids].sum(), alone))
    by_class, (ours, alone) = np.mean(covered, axis=0), np.sum(widths, axis=0)
    remark = f"; worst class {by_class.min():.1%}; {1 - ours / alone:.1%} narrower than the checks alone"
    return Rate(f"{name}, {checks} checks", np.ravel(covered).tolist(), limit=0.93, remark=remark)


def change_rate(name: str, shares: Array, checks: int, draws: int) -> Rate:
    """How often any class is marked between two batches that are drawn alike."""
    random, marked = np.random.default_rng(0), []
    for _ in range(draws):
        periods = []
        for _ in range(2):
            batch, truth = simulated_batch(shares, 0.85, 700, random)
            batch = given_labels(batch, random.permutation(700)[:checks], truth, origins.CHECK)
            periods.append(Period("", LabelCounts(batch.model).add(batch, None, P).shares(), batch))
        found = compare_periods(*periods)
        marked.append(bool(found.having(CLEAR) or found.having(LIKELY)))
    return Rate(f"{name}, {checks} checks, any change marked", marked, True)


def topic_rates(name: str, corpus: Corpus, recipe: Recipe, known: int, draws: int) -> Iterator[Rate]:
    """About 600 new texts against 1,500 earlier ones. Each text's vector is computed once, and cached."""
    sizes = np.bincount(corpus.y)

    def draw(case: str, random: Random) -> tuple[Array, Array, int]:
        unseen = random.choice(np.flatnonzero(sizes >= 90))
        classes = random.permutation(np.setdiff1d(np.arange(len(sizes)), unseen))[:known]
        pool = random.permutation(np.flatnonzero(np.isin(corpus.y, classes)))
        growth = random.exponential(size=len(sizes)) if case == "any other mix" else np.ones(len(sizes))
        growth[classes[0]] *= {"one class grows 4 times": 4, "one class grows 20 times": 20}.get(case, 1)
        # A class has few texts, so its growth is made by how they are shared out between the two sides.
        odds = 0.4 * growth[corpus.y[pool]]
        is_new = random.random(len(pool)) < odds / (1 + odds)
        earlier, new = pool[~is_new][:1500], pool[is_new][:600]
        if case != "15% on an unseen class":
            return earlier, new, -1
        return earlier, np.r_[random.permutation(np.flatnonzero(corpus.y == unseen))[:90], new[:510]], unseen

    for case, limit in TOPIC_CASES.items():
        fired, found, pure = [], [], []
        # The rule was chosen on other seeds.
        for seed in range(2000, 2000 + draws):
            earlier, new, unseen = draw(case, np.random.default_rng(seed))
            topics, _ = find_new_topics(corpus, new, [(corpus, earlier)], recipe, P)
            fired.append(bool(topics))
            if topics and unseen >= 0:
                inside = corpus.y[np.concatenate([each.rows for each in topics])] == unseen
                found.append(inside.sum() / 90)
                pure.append(inside.mean())
        remark = (
            f"; {np.mean(found):.0%} of its texts found; {np.mean(pure):.0%} of those found are its"
            if found
            else ""
        )
        yield Rate(f"{name}, {known} known classes, {case}", fired, unseen < 0, limit, remark, "fired")


TOPIC_CASES = {
    "15% on an unseen class": 0.9,
    "the same mix": 0.05,
    "one class grows 4 times": 0.05,
    "any other mix": 0.05,
    # No limit is met here: a class that was so rare is sometimes taken for a new one. The manual says so.
    "one class grows 20 times": 1,
}


class Corpora:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __getitem__(self, name: str) -> Corpus:
        paths = {
            "SMS": "sms/SMSSpamCollection",
            "movies": "mr",
            "TREC-6": "trec/train_5500.label",
            "Banking77": "banking77/train.csv",
            "SST-5": "sst5/train.txt",
            "cooking": "formats/cooking.stackexchange.txt",
            "serve": "senses/serve.pos",
            "line": "senses/line.pos",
            "WNUT": "tokens/wnut17train.conll",
            "chunks": "tokens/conll2000/test.txt",
            "YouTube": "youtube-spam/*.csv",
        }
        corpus = replace(workbench.read(*sorted(self._folder.glob(paths[name]))), parts=None)
        if name == "TREC-6":
            return Corpus.from_texts(corpus.texts, [own[0].partition(":")[0] for own in corpus.labels])
        if name == "cooking":
            eight = sorted(corpus.class_counts, key=corpus.class_counts.__getitem__)[-8:]
            return Corpus.from_texts(corpus.texts, [[x for x in own if x in eight] for own in corpus.labels])
        return with_order(corpus, corpus.classes) if name == "SST-5" else corpus

    def runs(self, name: str) -> tuple[Run, Run]:
        """Two models of a third of a corpus, scored on the rest."""
        corpus = self[name]
        train, rest = halves(corpus, len(corpus) // 3, np.random.default_rng(0))
        rival = "structured-perceptron" if corpus.has_sequences else "naive-bayes"
        return workbench.evaluate(train, test=rest), workbench.evaluate(train, rival, test=rest)


def scores(corpora: Corpora) -> Iterator[Rate]:
    for name in ("SMS", "YouTube", "TREC-6", "Banking77", "SST-5", "cooking", "WNUT", "chunks"):
        runs = corpora.runs(name)
        for size in (100, 500):
            yield from score_rates(name, *runs, size, 1000)


def ablation(corpora: Corpora) -> Iterator[Rate]:
    for name in ("movies", "serve"):
        yield ablation_rate(name, corpora[name], 300, 100)


def worth(corpora: Corpora) -> Iterator[Rate]:
    for name in ("serve", "line", "cooking"):
        yield from worth_rates(name, *halves(corpora[name], 1000, np.random.default_rng(0)), 400, 200)


def applying(corpora: Corpora) -> Iterator[Rate]:
    for name, learnt in (
        ("SMS", 1500),
        ("movies", 2000),
        ("TREC-6", 2000),
        ("TREC-6", 300),
        ("cooking", 2000),
    ):
        yield from applying_rates(f"{name}, {learnt} training texts", corpora[name], learnt, 500, 50)
    yield from applying_rates("Banking77, 2000 training texts", corpora["Banking77"], 2000, 500, 25)


def drift(corpora: Corpora) -> Iterator[Rate]:
    for name, learnt in (("SMS", 300), ("movies", 300), ("Banking77", 300), ("TREC-6", 2000)):
        yield from drift_rates(name, corpora[name], learnt, 3000, 100)


def checks(corpora: Corpora) -> Iterator[Rate]:
    for name in ("SMS", "TREC-6"):
        yield checks_rate(name, corpora[name], 50, 300)


def agreement(corpora: Corpora) -> Iterator[Rate]:
    for name in ("SMS", "TREC-6", "SST-5"):
        run = corpora.runs(name)[0]
        for size in (50, 200):
            yield from agreement_rates(name, run, size, 400)


def bins(corpora: Corpora) -> Iterator[Rate]:
    for name in ("SMS", "WNUT"):
        yield from bin_rates(name, corpora.runs(name)[0], 500, 500)


def checked_shares(corpora: Corpora) -> Iterator[Rate]:
    mixes = {
        "two even classes": [0.5] * 2,
        "five even classes": [0.2] * 5,
        "twenty even classes": [0.05] * 20,
        "90% and 10%": [0.9, 0.1],
        "rare classes of 2% and 0.5%": [0.6, 0.375, 0.02, 0.005],
    }
    for name, shares in mixes.items():
        draw = partial(simulated_batch, np.array(shares), 0.85, 5000)
        for count in (50, 200):
            yield checked_share_rate(f"{name}, 85% right", draw, count, 1000)
    five = np.full(5, 0.2)
    for right in (0.2, 0.98):
        draw = partial(simulated_batch, five, right, 5000)
        yield checked_share_rate(f"five even classes, {right:.0%} right", draw, 200, 1000)
    for when in ("before", "after"):
        draw = partial(simulated_batch, five, 0.7, 5000)
        yield checked_share_rate(f"chosen labels {when} the checks", draw, 200, 500, when)
    for name in ("TREC-6", "Banking77"):
        # A real model that has never seen the last class, on texts whose mix has moved.
        train, rest = halves(corpus := corpora[name], 1500, np.random.default_rng(0))
        train = train.take(np.flatnonzero(train.y < len(train.classes) - 1))
        model = workbench.train(train, templates=["words"])
        ids = {each: at for at, each in enumerate(model.classes)}
        given = np.array([ids[each] for each in model.predict(rest.texts)])
        truth = np.array([ids.get(own[0], len(corpus.classes)) for own in rest.labels])

        def drifted(
            random: Random,
            rest: Corpus = rest,
            given: Array = given,
            truth: Array = truth,
            known: int = len(ids),
        ) -> tuple[FileBatch, Array]:
            rows = mixed(rest, 1500, True, random)
            return bare_batch(given[rows], known), truth[rows]

        yield checked_share_rate(f"{name}, a missing class and another mix", drifted, 200, 500)


def changes(corpora: Corpora) -> Iterator[Rate]:
    for classes in (2, 5, 77):
        for count in (0, 200, 700):
            yield change_rate(f"{classes} even classes", np.full(classes, 1 / classes), count, 500)


def new_topics(corpora: Corpora) -> Iterator[Rate]:
    corpus = corpora["Banking77"]
    words = Recipe.default(corpus)
    for name, recipe in (
        ("Banking77 by words", words),
        ("Banking77 by meaning", with_meaning(words, corpus)),
    ):
        for known in (18, 76):
            yield from topic_rates(name, corpus, recipe, known, 100)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    warnings.simplefilter("ignore")
    failed = False
    for part in sys.argv[2:] or (
        scores,
        ablation,
        worth,
        applying,
        drift,
        checks,
        agreement,
        bins,
        checked_shares,
        changes,
        new_topics,
    ):
        for rate in (globals()[part] if isinstance(part, str) else part)(Corpora(Path(sys.argv[1]))):
            print(rate, flush=True)
            failed |= not rate.passes
    sys.exit(failed)
