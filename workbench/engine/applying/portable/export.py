"""Writing the runtime with a model's data after it, or saying what stands in the way."""

import base64
import functools
import inspect
import json
import os
import re
import sys
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.engine.applying.portable import runtime
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.progress import Progress, checked
from workbench.engine.corpus.kinds import OfKind
from workbench.engine.corpus.marks import MARK
from workbench.engine.corpus.targets import target_expression
from workbench.engine.features.templates.patterns import BUILT_IN, Patterns, own_pattern
from workbench.engine.features.text import cleaning, tokeniser
from workbench.engine.features.text.english import STOP_WORDS
from workbench.engine.features.text.expressions import compiled
from workbench.engine.learners.probabilistic.naive_bayes import BayesWeights
from workbench.engine.learners.sparse_weights import SparseLinear
from workbench.engine.learners.weights import Linear
from workbench.engine.learners.wrappers.per_label import LabelScores
from workbench.engine.model.classifier import Classifier
from workbench.engine.model.model import Model
from workbench.engine.model.recipe import DEFAULT_LEARNER, Recipe
from workbench.engine.model.schemes.base import LabelScheme
from workbench.engine.model.schemes.multiple import MultiLabel
from workbench.engine.writing.atomic import write_text

SERVED = (
    "words", "bigrams", "trigrams", "char-ngrams", "patterns",
    "context", "local-context", "collocations", "target-form",
)  # fmt: skip
# In bytes. A line takes a multiple of three, so that base64 pads only the last.
_AT_ONCE, _A_LINE = 2**20, 750
_PUNCTUATION = r"\A[\p{P}\p{Sm}\p{Sk}]"
# Python's own module looks behind only by a fixed width.
_AFTER_TEXT = "(?:{})".format("|".join(rf"(?<=\S\s{{{gap}}})" for gap in range(1, 21)))
_CLEANING = {
    "headers": cleaning.HEADERS,
    "quotes": cleaning.QUOTES.replace(r"(?<=\S\s{1,20})", _AFTER_TEXT),
    "footers": cleaning.ENDINGS,
    "urls": cleaning.URLS,
    "dates": cleaning.DATES,
}


def portable_recipe(recipe: Recipe) -> tuple[Recipe, list[str]]:
    """The nearest recipe that can be exported, and the names of what it does without."""
    options, learner = recipe.options, recipe.learner
    names = [name for name in recipe.template_names if name not in SERVED]
    recipe = recipe.with_templates([name for name in recipe.template_names if name in SERVED] or ["words"])
    if isinstance(patterns := recipe.template("patterns"), Patterns):
        plain = tuple(line for line in patterns.custom if _is_plain(own_pattern(line)[1].pattern))
        names += [f'the pattern "{line}"' for line in patterns.custom if line not in plain]
        recipe = recipe.with_settings({"patterns.custom": plain})
    rules = [name for name in options.cleaning.rules if name in _CLEANING]
    plain = tuple(filter(_is_plain, options.clean_patterns))
    names += [f"cleaning of {name}" for name in options.cleaning.rules if name not in rules]
    names += [f'the pattern "{each}"' for each in options.clean_patterns if each not in plain]
    names += ["stemming"] if options.stemming else []
    recipe = replace(
        recipe, options=replace(options, stemming=False, clean=",".join(rules), clean_patterns=plain)
    )
    if not learner.linear:
        variant = f" ({learner.values()['variant']})" if "variant" in learner.options() else ""
        return recipe.with_learner(DEFAULT_LEARNER), [*names, f"the learner {learner.name}{variant}"]
    if (learner.values().get("variant"), learner.values().get("alpha")) == ("bernoulli", 0):
        return recipe.with_settings({"alpha": None}), [*names, "Bernoulli with no smoothing"]
    return recipe, names


def refusal(data: OfKind, recipe: Recipe) -> str:
    """Why a model of some corpus cannot be exported, if it cannot."""
    if not data.has_standalone_texts:
        return (
            "Only models of texts and word senses can be exported as a Python file, and this is a model "
            f"of {data.kind}."
        )
    names = portable_recipe(recipe)[1]
    return (
        f"The model cannot be exported as a Python file, because it uses {', '.join(names)}." if names else ""
    )


def _is_plain(expression: str) -> bool:
    """Whether Python's own module reads it as the regex module does."""
    if re.search(r"\{[^}]*[eids]", runtime.PIECE.sub("", expression)):
        return False
    with warnings.catch_warnings(action="error"):
        try:
            return bool(re.compile(runtime.spelt_out(expression, dict.fromkeys(_escapes(expression), "a"))))
        except (re.error, FutureWarning, DeprecationWarning):
            return False


def _escapes(expression: str) -> set[str]:
    found = runtime.ESCAPE.findall(expression)
    return {r"\w", *(each for each in found if each[1] in "wWdDsS" or len(each) > 2)}


@functools.cache
def _members(escape: str, end: int) -> str:
    """The characters below `end` that an escape matches, as the inside of a set."""
    every = np.arange(end, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    runs = (match.span() for match in compiled(f"{escape}+").finditer(every))
    # A set may not be empty, and no ASCII text holds this.
    return (
        "".join(f"{re.escape(chr(first))}-{re.escape(chr(after - 1))}" for first, after in runs) or "\uffff"
    )


def _settings(model: Model) -> dict[str, Any]:
    recipe, options, patterns = model.recipe, model.recipe.options, list[tuple[str, str]]()
    if isinstance(template := recipe.template("patterns"), Patterns):
        patterns += BUILT_IN.items() if template.built_in else ()
        patterns += [(name, pattern.pattern) for name, pattern in map(own_pattern, template.custom)]
    hidden = [(name, _CLEANING[name]) for name in options.cleaning.rules]
    hidden += [("", f"(?m){pattern}") for pattern in options.clean_patterns]
    target = target_expression(model.task_of_form) if model.has_targets else ""
    expressions = [_PUNCTUATION, target, *(each for _, each in patterns), *options.clean_patterns, r"\d\s\S"]
    escapes = sorted(set().union(*map(_escapes, expressions)))
    return {
        "recipe": recipe.describe(),
        "classes": model.classes,
        "templates": {each.name: each.values() for each in recipe.templates},
        "weighting": recipe.weighting,
        "threshold": recipe.decision.threshold,
        "lower": options.case == "lower",
        "stop words": dict.fromkeys(sorted(STOP_WORDS) if options.stop_words else ()),
        "patterns": patterns,
        "cleaning": hidden,
        "target": target,
        "task of form": model.task_of_form,
        "mark": MARK.pattern,
        "punctuation": _PUNCTUATION,
        "unspaced": tokeniser.UNSPACED_SCRIPTS,
        "elided": tokeniser.ELIDED.split() if options.tokeniser > 1 else [],
        "compatible": tokeniser.COMPATIBLE.pattern if options.tokeniser > 1 else "(?!)",
        "ascii sets": {escape: _members(escape, 128) for escape in escapes},
        "sets": {escape: _members(escape, sys.maxunicode + 1) for escape in escapes},
    }


def _packed(name: str, data: bytes, progress: Progress) -> Iterator[str]:
    """One more entry of a JSON object: the data, compressed, as a list of lines."""
    packer, starts = zlib.compressobj(), checked(range(0, len(data), _AT_ONCE), progress, 1)
    packed = b"".join([*(packer.compress(data[at : at + _AT_ONCE]) for at in starts), packer.flush()])
    lines = (base64.b64encode(packed[at : at + _A_LINE]).decode() for at in range(0, len(packed), _A_LINE))
    yield f', "{name}": ['
    yield from (f'{"," if at else ""}\n"{line}"' for at, line in enumerate(checked(lines, progress)))
    yield "]"


def _task_lines(task: Classifier, scheme: LabelScheme, progress: Progress) -> Iterator[str]:
    parameters = task.parameters.inner if isinstance(task.parameters, LabelScores) else task.parameters
    if not isinstance(parameters, Linear | SparseLinear):
        # A target word with one sense always has it.
        if len(task.classes) > 1:
            raise WorkbenchError(
                "This learner cannot be exported as a Python file. Train the model again with svm."
            )
        parameters = Linear(np.zeros((task.space.size, 1), np.float32), np.zeros(1))
    weights = parameters.weights
    dense = isinstance(weights, np.ndarray)
    opposites = dense and weights.shape[1] == 2 and np.array_equal(weights[:, 0], -weights[:, 1])
    head = {
        "opposites": opposites,
        "classes": task.classes,
        "bias": parameters.bias.tolist(),
        "presence": isinstance(parameters, BayesWeights) and parameters.counts.variant == "bernoulli",
        "tie": int(parameters.decide(np.zeros((1, 2)))[0]),
    }
    if isinstance(scheme, MultiLabel) and isinstance(task.parameters, LabelScores):
        head |= {
            "cuts": scheme.thresholds(task.parameters, task.classes).tolist(),
            "forced": task.parameters.forced,
        }
    yield f'{json.dumps(head)[:-1]}, "parts": ['
    for number, (part, first) in enumerate(task.space.parts):
        about = json.dumps({"template": part.template, "emphasis": part.emphasis})
        yield f"{',' if number else ''}\n{about[:-1]}"
        names = json.dumps(part.vocabulary.strings[part.kept].tolist(), separators=(",", ":"))
        own = weights[first : first + part.size, int(opposites) :]
        yield from _packed("features", names.encode(), progress)
        yield from _packed("idf", part.scale.astype("<f4").tobytes(), progress)
        if not isinstance(own, np.ndarray):
            yield from _packed("starts", own.indptr.astype("<i4").tobytes(), progress)
            yield from _packed("classes", own.indices.astype("<i4").tobytes(), progress)
            own = own.data
        yield from _packed("weights", own.astype("<f4").tobytes(), progress)
        yield "}"
    yield "]}"


def write_portable(model: Model, path: str | os.PathLike[str], progress: Progress) -> None:
    if reason := refusal(model, model.recipe):
        nearest = portable_recipe(model.recipe)[0].describe()
        raise WorkbenchError(
            f"{reason} Train it again as: {nearest}." if model.has_standalone_texts else reason
        )

    def lines() -> Iterator[str]:
        # JSON escapes every quote and line break of the user's, so nothing of theirs can end the string.
        yield f'{inspect.getsource(runtime)}\n\nload(r"""{{\n'
        yield from (f"{json.dumps(name)}: {json.dumps(value)},\n" for name, value in _settings(model).items())
        yield '"tasks": {'
        for number, (name, task) in enumerate(model.tasks.items()):
            progress.update("Writing the model", number / len(model.tasks))
            yield f"{',' if number else ''}\n{json.dumps(name)}: "
            yield from _task_lines(task, model.scheme, progress)
        yield '}}\n""")\n\nif __name__ == "__main__":\n    main()\n'

    write_text(path, lines())
