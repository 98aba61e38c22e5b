"""Texts on three topics, with a codebook that shares no whole word with them. They suit `toy_encoder`."""

import csv
import random

from workbench.engine.corpus.labels.codebook import Codebook, Definition

WORDS = {
    "fees": ["charged", "charges", "costly", "priced"],
    "parcels": ["delivered", "delivers", "couriers", "shipped"],
    "login": ["passwords", "passcode", "locked", "signed"],
}
NAMES = list(WORDS)
DESCRIPTIONS = {
    "fees": "charging costs price",
    "parcels": "delivery courier shipping",
    "login": "password lock sign",
}
CODEBOOK = Codebook(tuple(Definition(*pair) for pair in DESCRIPTIONS.items()))
AS_A_LIST = "\n".join(f"{name}: {text}" for name, text in DESCRIPTIONS.items())


def truth(row):
    return NAMES[row % 3]


def own_word(row):
    """Texts that differ only in a number are near copies, so each has a word of its own."""
    return str(row)[::-1].translate(str.maketrans("0123456789", "bfjkmqvwxz")) + "y"


def text(row):
    draw = random.Random(int(row))
    return " ".join([*draw.sample(WORDS[truth(row)], 3), own_word(row)])


def write_sheet(path, count=240, labelled=0, start=0):
    with path.open("w", newline="") as file:
        rows = [(text(row), truth(row) * (row - start < labelled)) for row in range(start, start + count)]
        csv.writer(file).writerows([("text", "label"), *rows])
    return path


def write_codebook(path):
    path.write_text("name,description\n" + "".join(f"{name},{text}\n" for name, text in DESCRIPTIONS.items()))
    return path
