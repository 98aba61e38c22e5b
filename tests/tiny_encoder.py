"""A transformer small enough to train in a second, which the tests make for themselves."""

import json
import random
import string
from dataclasses import replace

import numpy as np

import workbench

FILLERS = [
    "the",
    "a",
    "this",
    "that",
    "was",
    "is",
    "film",
    "book",
    "meal",
    "very",
    "so",
    "and",
    "in",
    "we",
    "met",
]
CUES = {"bad": ["awful", "dull"], "fair": ["okay", "plain"], "good": ["great", "lovely"]}
WORDS = [*FILLERS, *(cue for cues in CUES.values() for cue in cues)]
WORDS += ["bank", "bass", "river", "money", "fish", "music", "ada", "bob", "smith", "rome", "oslo"]
LETTERS = string.ascii_lowercase + string.digits
PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *".,!?"]
PIECES = list(dict.fromkeys([*PIECES, *LETTERS, *(f"##{each}" for each in LETTERS)]))
WIDTH = 32


def write_encoder(folder):
    """A BERT of one layer with random weights, in the files that the hub would have. It needs no PyTorch."""
    from safetensors.numpy import save_file

    draw, weights = np.random.default_rng(0), {}
    for name, rows, spread in (("word", len(PIECES), 1), ("position", 66, 0.2), ("token_type", 2, 0)):
        weights[f"embeddings.{name}_embeddings.weight"] = draw.normal(0, spread, (rows, WIDTH))
    layer = "encoder.layer.0"
    attention = [f"attention.{name}" for name in ("self.query", "self.key", "self.value", "output.dense")]
    for name in (*attention, "intermediate.dense", "output.dense"):
        weights[f"{layer}.{name}.weight"] = draw.normal(0, 0.1, (WIDTH, WIDTH))
        weights[f"{layer}.{name}.bias"] = np.zeros(WIDTH)
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        weights |= {f"{name}.LayerNorm.weight": np.ones(WIDTH), f"{name}.LayerNorm.bias": np.zeros(WIDTH)}
    save_file({name: each.astype(np.float32) for name, each in weights.items()}, folder / "model.safetensors")
    sizes = {"hidden_size": WIDTH, "intermediate_size": WIDTH, "max_position_embeddings": 66}
    sizes |= {"num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": len(PIECES)}
    (folder / "config.json").write_text(json.dumps({"model_type": "bert", **sizes}))
    (folder / "vocab.txt").write_text("\n".join(PIECES))
    return folder


def options(folder, **more):
    """Random weights need a higher rate than pretrained ones."""
    return {"model": str(folder), "rate": 0.005, "epochs": 3, **more}


def _sentence(draw, *cues):
    words = [*draw.choices(FILLERS, k=draw.randint(3, 7)), *cues]
    draw.shuffle(words)
    return " ".join(words)


def reviews(count=300, seed=0):
    """One word of each text gives its class away."""
    draw = random.Random(seed)
    labels = [list(CUES)[at % 3] for at in range(count)]
    return workbench.Corpus.from_texts([_sentence(draw, draw.choice(CUES[each])) for each in labels], labels)


def topics(count=300, seed=0):
    """A text has each label whose name is among its words."""
    draw = random.Random(seed)
    labels = [sorted(draw.sample(["fish", "money", "music"], draw.randint(1, 2))) for _ in range(count)]
    return workbench.Corpus.from_texts([_sentence(draw, *each) for each in labels], labels)


def senses(count=400, seed=0):
    """Two target words. Both call a sense "water", and for each a different word gives that away."""
    draw = random.Random(seed)
    uses = [
        ("bank", "river", "water"),
        ("bank", "money", "firm"),
        ("bass", "money", "water"),
        ("bass", "river", "tone"),
    ]
    chosen = [uses[at % 4] for at in range(count)]
    texts = [_sentence(draw, f"[[{word}]]", cue) for word, cue, _ in chosen]
    corpus = workbench.Corpus.from_texts(texts, [sense for *_, sense in chosen])
    return replace(corpus, tasks=[word for word, *_ in chosen])


def names(path, count=200, seed=0):
    """Tagged sentences. The tokeniser drops capitals, and only they tell Bass the person from a bass."""
    draw, lines = random.Random(seed), []
    things = ["Ada B-PER", "Bob B-PER\nSmith I-PER", "Rome B-LOC", "Oslo B-LOC", "Bass B-PER", "bass O"]
    for _ in range(count):
        tokens = [*(f"{word} O" for word in draw.choices(FILLERS, k=5)), *draw.sample(things, 2)]
        draw.shuffle(tokens)
        lines.append("\n".join(tokens))
    path.write_text("\n\n".join(lines) + "\n", encoding="utf-8")
    return workbench.read(path)
