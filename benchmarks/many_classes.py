"""Memory, time and scores with a thousand classes, and what pruning costs on real corpora.

    python benchmarks/many_classes.py write FOLDER      makes classes.csv and labels.csv
    python benchmarks/many_classes.py classes FOLDER    trains on classes.csv, saves the model and predicts
    python benchmarks/many_classes.py labels FOLDER     trains on labels.csv in three ways
    python benchmarks/many_classes.py cost CORPUS...    prunes harder and harder, and scores on the dev part

The texts are generated. Words follow Zipf's law, and often follow a usual partner. Each class has words of
its own, and shares more with the other classes of its family. A few classes are common and most are rare.
"""

import csv
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

import workbench

CLASSES, FAMILIES, VOCABULARY = 1000, 50, 300_000
# The shares of a text's words that come from its classes, from their families, and from the word before.
OWN, FAMILY, PARTNER = 0.13, 0.12, 0.3


def zipf(random: np.random.Generator, size: int, count: int, power: float, shift: float = 2.7) -> np.ndarray:
    odds = (np.arange(size) + shift) ** -power
    return random.choice(size, count, p=odds / odds.sum())


def spellings(random: np.random.Generator) -> np.ndarray:
    """Distinct words, the common ones shorter."""
    onsets = ["", *"tnsrhldcmfpgwbvkjz", "th", "st", "ch", "pr", "tr", "sh", "gr", "pl"]
    vowels, codas = [*"eaoiu", "ea", "ou", "y"], ["", "", *"nrstldm", "ng", "nt", "ck"]
    syllables = [onset + vowel + coda for onset in onsets for vowel in vowels for coda in codas]
    syllables.sort(key=lambda each: len(each) + 2 * random.random())
    drawn = iter(zipf(random, len(syllables), 12 * VOCABULARY, 1.0, 10).tolist())
    words: dict[str, None] = {}
    while len(words) < VOCABULARY:
        length = 1 + (len(words) > 150) + (len(words) > 3000 and random.random() < 0.7)
        words["".join(syllables[next(drawn)] for _ in range(length))] = None
    return np.array(list(words), dtype=object)


def write_corpus(path: Path, texts: int, mean_words: int, several: bool) -> None:
    random = np.random.default_rng(0)
    words = spellings(random)
    own = 200 + zipf(random, 60_000, CLASSES * 150, 0.7, 100).reshape(CLASSES, -1)
    shared = 100 + zipf(random, 20_000, FAMILIES * 400, 0.7, 100).reshape(FAMILIES, -1)
    partners = zipf(random, VOCABULARY, VOCABULARY * 4, 1.3).reshape(VOCABULARY, -1)
    # Up to five labels a text. Half of the later ones are of the first one's family.
    labels = zipf(random, CLASSES, texts * 5, 1.0, 10).reshape(texts, -1)
    labels[: 3 * CLASSES, 0] = np.arange(3 * CLASSES) % CLASSES
    related = labels // FAMILIES * FAMILIES + labels[:, :1] % FAMILIES
    labels = np.where(random.random(labels.shape) < 0.5, related, labels)
    counts = 1 + random.binomial(4, 0.4 * several, texts)
    lengths = np.maximum(4, random.lognormal(np.log(mean_words) - 0.125, 0.5, texts)).astype(int)
    text_of = np.repeat(np.arange(texts), lengths)
    total = len(text_of)
    about, source = labels[text_of, random.integers(counts[text_of])], random.random(total)
    tokens = np.select(
        [source < OWN, source < OWN + FAMILY],
        [own[about, zipf(random, 150, total, 1.2)], shared[about % FAMILIES, zipf(random, 400, total, 1.0)]],
        zipf(random, VOCABULARY, total, 1.2),
    )
    follows = np.flatnonzero(source[1:] > 1 - PARTNER) + 1
    tokens[follows] = partners[tokens[follows - 1], zipf(random, 4, len(follows), 2.0, 1)]
    spelt = np.split(words[tokens], np.cumsum(lengths)[:-1])
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["labels" if several else "label", "text"])
        for row in random.permutation(texts):
            names = sorted({f"topic-{words[300 + each]}" for each in labels[row, : counts[row]]})
            writer.writerow([";".join(names), " ".join(spelt[row])])


def measure(title: str, *arguments: object) -> None:
    """Run a command, and print its processor seconds, its peak memory and any score."""
    with tempfile.TemporaryFile() as output:
        command = [sys.executable, "-m", "workbench", *map(str, arguments)]
        child, peak, seconds = psutil.Popen(command, stdout=output), 0, 0.0
        while child.poll() is None:
            peak, seconds = max(peak, child.memory_info().rss), sum(child.cpu_times()[:2])
            time.sleep(0.02)
        output.seek(0)
        score = "failed" if child.returncode else ""
        if "--json" in arguments and not child.returncode:
            found = json.load(output)
            score = f"{found['main_score']['name']} {100 * found['main_score']['value']:.1f}"
            title += f", {found['features']:,} features"
    print(f"| {title} | {seconds:.0f} s | {peak / 1e9:.2f} GB | {score} |", flush=True)


def cost(source: str) -> None:
    """Only the training part is used, with its usual dev part held out."""
    from workbench.engine.learners.linear import pruning

    corpus = workbench.read(source)
    whole = workbench.evaluate(corpus, prune=False)
    cells = [f"{100 * whole.main_score['value']:.1f}"]
    pruning.MOST_DENSE_WEIGHTS = 0
    for share in (0.1, 0.03, 0.01):
        pruning.KEPT_WEIGHTS = int(share * whole.features * len(corpus.classes))
        cells.append(f"{100 * workbench.evaluate(corpus).main_score['value']:.1f}")
    about = [corpus.name, f"{len(corpus.classes):,}", f"{whole.features:,}", whole.score_name]
    print(f"| {' | '.join(about + cells)} |", flush=True)


def main(job: str, *paths: str) -> None:
    folder = Path(paths[0])
    classes, labels, model = folder / "classes.csv", folder / "labels.csv", folder / "classes.wbmodel"
    if job == "write":
        write_corpus(classes, 20_000, 35, several=False)
        write_corpus(labels, 100_000, 60, several=True)
    elif job == "classes":
        measure("1,000 classes, with --out", "train", classes, "--out", model, "--json")
        print(f"The model's file has {model.stat().st_size / 1e6:.0f} MB.")
        measure("unpruned", "train", classes, "--set", "prune=false", "--json")
        measure("predict", "predict", model, classes, "--out", folder / "labelled.csv")
    elif job == "labels":
        measure("1,000 labels", "train", labels, "--json")
        measure("unpruned", "train", labels, "--templates", "words", "--set", "prune=false", "--json")
        measure("with bigrams", "train", labels, "--templates", "words,bigrams", "--json")
    else:
        print("| Corpus | Classes | Features | Score | All weights | 10% | 3% | 1% |")
        for source in paths:
            cost(source)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 2 else sys.exit(__doc__)
