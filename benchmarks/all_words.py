"""An all-words corpus of SemCor's size and format: the figures in docs/speed.md.

python benchmarks/all_words.py FOLDER [SHARE]

It writes a made-up corpus into FOLDER, and then reads, trains, scores, saves, loads and predicts. SHARE, such
as 0.1, makes a smaller one. The words mean nothing, so its accuracy says nothing about SemCor's.
"""

import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.runs.project import Project
from workbench.engine.storage.project_file import load_project, save_project

SENTENCES, TARGETS, WORDS = 37_000, 226_000, 22_000
_TAGS = ("NOUN", "VERB", "ADJ", "NOUN", "ADV", "NOUN", "VERB", "ADJ")
_SMALL_WORDS = ("the", "of", "and", "to", "a", "in", "that", "he", "it", "for", "with", "as", "on", ",", "by")
_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]


def _spelt(number: int) -> str:
    return "".join(_SYLLABLES[number // len(_SYLLABLES) ** place % len(_SYLLABLES)] for place in range(3))


def write_corpus(folder: Path, share: float = 1.0, seed: int = 0) -> tuple[Path, Path]:
    """The XML and the key, as in the framework of Raganato, Camacho-Collados and Navigli (2017).

    Words follow Zipf's law, so most are used once or twice, and the commoner ones have more senses. Half of
    the time, the word before a target gives its sense away.
    """
    random, words = np.random.default_rng(seed), int(WORDS * share)
    odds = (np.arange(words) + 25.0) ** -1.22
    extra = odds / odds.sum() * (TARGETS * share - words)
    uses = 1 + random.poisson(extra * random.gamma(1, 1, words) ** (extra < 3))
    senses = np.minimum(1 + random.poisson(0.44 * np.sqrt(uses - 1) * random.gamma(2, 0.5, words)), 45)
    word_of = random.permutation(np.repeat(np.arange(words), uses))
    sense_of = (senses[word_of] * random.random(len(word_of)) ** 2.5).astype(int)
    cuts = np.sort(random.choice(np.arange(1, len(word_of)), int(SENTENCES * share) - 1, replace=False))
    lines, key = ['<?xml version="1.0" encoding="UTF-8" ?>', '<corpus lang="en" source="made-up">'], []
    for number, members in enumerate(np.split(np.arange(len(word_of)), cuts)):
        name = f"d{number // 105:03}.s{number % 105:03}"
        if not number % 105:
            lines += ["</text>"] * bool(number) + [f'<text id="{name[:4]}">']
        lines.append(f'<sentence id="{name}">')
        for place, at in enumerate(members.tolist()):
            word, sense = int(word_of[at]), int(sense_of[at])
            before = [
                _SMALL_WORDS[each] for each in random.integers(len(_SMALL_WORDS), size=random.integers(4))
            ]
            before.append(_spelt(50_000 + (7 * word + sense if random.random() < 0.5 else at) % 20_000))
            lines += [f'<wf lemma="{each}" pos="X">{each}</wf>' for each in before]
            lemma, tag, instance = _spelt(word), _TAGS[word % len(_TAGS)], f"{name}.t{place:03}"
            form = lemma + "s" * (tag in ("NOUN", "VERB") and at % 4 == 0)
            lines.append(f'<instance id="{instance}" lemma="{lemma}" pos="{tag}">{form}</instance>')
            key.append(f"{instance} {lemma}%1:{sense:02}:00::")
        lines += ['<wf lemma="." pos=".">.</wf>', "</sentence>"]
    folder.mkdir(parents=True, exist_ok=True)
    paths = folder / "made-up.data.xml", folder / "made-up.gold.key.txt"
    for path, content in zip(paths, ([*lines, "</text>", "</corpus>"], key), strict=True):
        path.write_text("\n".join(content) + "\n", encoding="utf-8")
    return paths


def timed(name: str, work: Callable[[], Any]) -> Any:
    wall, processor = time.perf_counter(), time.process_time()
    result = work()
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{name}: {wall:.1f} s, {processor:.1f} s of processor time, peak so far {peak:.2f} GB", flush=True)
    return result


def main(folder: Path, share: float) -> None:
    xml, key = write_corpus(folder, share)
    corpus = timed("Read", lambda: workbench.read(xml, key=key))
    uses = np.unique(corpus.tasks, return_counts=True)[1]
    print(f"{len(corpus):,} targets, {len(uses):,} words, {len(corpus.classes):,} senses")
    print(f"{(uses <= 2).mean():.0%} of the words are used once or twice")
    run = timed("Train and score", lambda: workbench.evaluate(corpus))
    print(timed("Interval and baseline", lambda: run.main_score))
    project = Project(run.experiment, run.recipe)
    project.add(run)
    (folder / "made-up.wbproject").unlink(missing_ok=True)
    timed("Save the project", lambda: save_project(project, folder / "made-up.wbproject", Progress()))
    timed("Load the project", lambda: len(load_project(folder / "made-up.wbproject", Progress())))
    path = folder / "made-up.wbmodel"
    timed("Calibrate and save the model", lambda: run.model(Progress()).save(path))
    print(f"The model's file has {path.stat().st_size / 2**20:.0f} MB")
    model, held = timed("Load the model", lambda: workbench.load_model(path)), corpus.take(run.split.dev)
    labels = timed(f"Predict {len(held):,} targets", lambda: model.predict(held))
    right = np.mean([label in answers for label, answers in zip(labels, held.labels, strict=True)])
    print(f"The loaded model is right on {right:.4f}, and the run was on {run.accuracy:.4f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]) if len(sys.argv) > 2 else 1.0)
