"""Guessing whether classes have an order, to offer it. Bare numbers may be codes, and need a telling name."""

import re

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.edits import can_be_ordered

_SCALES = (
    "strongly disagree,disagree,somewhat disagree,slightly disagree,neutral,neither agree nor disagree,"
    "undecided,slightly agree,somewhat agree,agree,strongly agree",
    "very negative,negative,somewhat negative,neutral,somewhat positive,positive,very positive",
    "very dissatisfied,dissatisfied,somewhat dissatisfied,neutral,somewhat satisfied,satisfied,"
    "very satisfied",
    "terrible,very bad,very poor,bad,poor,fair,ok,average,good,very good,great,excellent",
    "very low,low,medium,moderate,normal,high,very high,urgent,critical",
    "never,rarely,seldom,sometimes,often,usually,always",
)
_STARS = re.compile(r"(\d+(?:[.,]5)?) ?(?:stars?|/ ?\d+)|([★⭐*]+)☆*")
_RATING = re.compile(r"star|rating|score|grade|satisf|likert|overall")


def likely_order(corpus: Corpus) -> tuple[str, ...]:
    plain = {name: " ".join(name.lower().replace("_", " ").split()) for name in corpus.classes}
    if len(plain) < 3 or not can_be_ordered(corpus) or corpus.has_targets:
        return ()
    for steps in (scale.split(",") for scale in _SCALES):
        if set(plain.values()) <= set(steps):
            return tuple(sorted(plain, key=lambda name: steps.index(plain[name])))
    stars = {name: found for name, text in plain.items() if (found := _STARS.fullmatch(text))}
    if len(stars) == len(plain):
        count = {
            name: float(found[1].replace(",", ".")) if found[1] else len(found[2])
            for name, found in stars.items()
        }
        return tuple(sorted(count, key=count.__getitem__))
    rated = any(role == "label" and _RATING.search(name.lower()) for name, role in corpus.roles.items())
    if rated and all(re.fullmatch(r"-?\d+(\.\d+)?", name) for name in plain):
        return tuple(sorted(plain, key=float))
    return ()
