"""Seeded months of messages, with any mix of topics. Each topic has words of its own."""

import csv
import random

COMMON = "please can you help my the is not why when today again account still".split()  # noqa: SIM905
SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aiou"]


def words_of(topic):
    chance = random.Random(topic)
    return [topic, *("".join(chance.choices(SYLLABLES, k=3)) for _ in range(24))]


def messages(counts, seed, muddled=0.1):
    """Pairs of a topic and a text. A share of the known topics' texts has another one's words."""
    chance, found = random.Random(seed), []
    for topic, count in counts.items():
        for _ in range(count):
            known = topic in USUAL and chance.random() < muddled
            own = words_of(chance.choice(list(USUAL)) if known else topic)
            words = chance.choices(own, [3, *[1] * 24], k=5) + chance.sample(COMMON, 2)
            found.append((topic, " ".join(chance.sample(words, len(words)))))
    chance.shuffle(found)
    return found


USUAL = {"fraud": 30, "fees": 150, "cards": 120}


def write_month(path, month, counts, *, labelled=False, checks=0):
    """Gives each id's topic. The first rows are the random checks, since the rows are in random order."""
    rows = messages(counts, month)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["id", "date", "channel", "text", "label", "label_origin"][: 6 if checks else 4 + labelled]
        )
        for number, (topic, text) in enumerate(rows):
            line = [
                f"m{month}-{number}",
                f"2026-{month:02}-{1 + number % 28:02}",
                ("app", "web")[number % 2],
                text,
            ]
            check = (
                [topic if topic in USUAL else "None of these", "random check"]
                if number < checks
                else ["", ""]
            )
            writer.writerow(line + (check if checks else [topic] * labelled))
    return {f"m{month}-{number}": topic for number, (topic, _) in enumerate(rows)}
