"""What a model makes of a document that is being typed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from workbench.engine.base.arrays import scipy_sparse
from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.number_format import in_full
from workbench.engine.base.phrases import listed
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus, Numbers
from workbench.engine.corpus.marks import Span
from workbench.engine.explanation.evidence import Evidence, weigh
from workbench.engine.explanation.filters import FilterResponses, filter_responses
from workbench.engine.features.of_document import word_spans
from workbench.engine.model.model import Model


@dataclass(frozen=True, eq=False)
class LiveResult:
    evidence: Evidence
    # The target word whose classifier answered, in a model of several.
    word: str
    warnings: tuple[str, ...]
    # Of a convolutional network.
    filters: FilterResponses | None


def _number(cell: str) -> float:
    try:
        number = float(cell)
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan


def try_text(
    model: Model, text: str, target: Span | None, fields: Mapping[str, str], progress: Progress
) -> LiveResult:
    """A model of senses finds the target if none is given; a model of tokens starts on the first word."""
    if model.has_sequences and target is None:
        target = next(iter(word_spans(text)), None)
    # Each value is offered as a category and as a number; the model knows only the one that it learnt.
    numbers = Numbers(tuple(fields), scipy_sparse().csr_matrix([[_number(cell) for cell in fields.values()]]))
    document = Corpus(
        [text],
        [()],
        ["1"],
        [target] if target and model.has_targets else None,
        fields={name: [cell] for name, cell in fields.items()},
        numbers=numbers if fields else None,
    )
    evidence = weigh(model, document, progress)
    if evidence is None and model.has_sequences:
        raise WorkbenchError("Type a sentence.")
    if evidence is None:
        raise WorkbenchError(f"Use one of the model's target words: {listed(list(model.tasks), most=12)}.")
    word = next(name for name, task in model.tasks.items() if task is evidence.task)
    warnings = []
    if model.has_senses and evidence.target is None:
        warnings.append(
            "The target word is not in this text. Type it, or click a word to make it the target."
        )
    elif evidence.target and model.has_senses:
        form = evidence.text[slice(*evidence.target)]
        if form.lower() not in evidence.task.target_forms:
            warnings.append(f'The model did not learn the senses of "{form}".')
        elif model.chance_of_known_sense(evidence.task) < 1:
            warnings.append(
                "This word had only one sense in training, so the model always gives that sense. The "
                "probability is below 100% because the word may have other senses."
            )
    elif "contributions" not in model.learner.shows:
        warnings.append(f"{model.learner.title} cannot show which words led to its answer.")
    elif text.strip() and not evidence.weights.any():
        warnings.append(
            "The model found no feature that it knows in this text. It gives its default answer, which "
            "comes from the bias alone."
        )
    return LiveResult(evidence, word, tuple(warnings), filter_responses(evidence))


def field_values_of(corpus: Corpus, row: int) -> dict[str, str]:
    """A document's fields and numbers, as they would be typed."""
    values = {name: cells[row] for name, cells in corpus.fields.items()}
    if corpus.numbers:
        numbers = zip(corpus.numbers.names, corpus.numbers.values[[row]].toarray()[0].tolist(), strict=True)
        values |= {name: in_full(number) for name, number in numbers}
    return values
