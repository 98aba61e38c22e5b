"""From a word's count to its value under either TF-IDF weighting."""

import numpy as np

from workbench.engine.base.progress import Progress
from workbench.engine.explanation.sums.case import MOST_FEATURES, Case, others
from workbench.engine.explanation.sums.steps import Sum, SumCell, SumStep, figure
from workbench.engine.features.assembly import EVENNESS
from workbench.engine.features.weighting import LOGARITHM, SHARE_OF_MOST, WEIGHTINGS

_FORMULAS = {
    SHARE_OF_MOST: (
        "tf = f / max f; idf = log₂(N / df); value = tf × idf",
        r"\mathrm{tf} = \frac{f}{\max f}, \quad \mathrm{idf} = \log_2 \frac{N}{\mathrm{df}}",
    ),
    LOGARITHM: (
        "tf = 1 + ln f; idf = 1 + ln((1 + N) / (1 + df)); value = tf × idf × its template's scale",
        r"\mathrm{tf} = 1 + \ln f, \quad \mathrm{idf} = 1 + \ln \frac{1 + N}{1 + \mathrm{df}}",
    ),
}


def weighted(case: Case) -> Sum | None:
    task, model, (cache, row) = case.evidence.task, case.evidence.model, case.evidence.document
    settings, rows = task.space.settings, np.array([row])
    weighting = WEIGHTINGS[settings.weighting]
    if weighting.frequency not in _FORMULAS or model.has_sequences or model.recipe.learner.reads_codebook:
        return None
    blocks = cache.blocks_of(settings.templates, settings.options.wording, Progress(), rows)
    by_part = {(template.name, block.kind, block.nature): block for template, block in blocks}
    lines: list[tuple[list[SumCell], float, int]] = []
    shares: list[tuple[str, float, float]] = []
    for part in (part for part, _ in task.space.parts if part.nature == "counts" and part.size):
        block = by_part[part.template, part.kind, part.nature]
        counts = part.raw(block, part.columns_for(block, rows, Progress()), rows)
        if not counts.nnz:
            continue
        f, df = counts.data, part.document_frequency[counts.indices].astype(np.float64)
        tf = f / f.max() if weighting.frequency == SHARE_OF_MOST else 1 + np.log(f)
        idf = weighting.rarity(df, task.documents)
        for at, name in enumerate(part.names(counts.indices)):
            cells: list[SumCell] = [name, f[at], f.max(), tf[at], df[at], str(task.documents), idf[at]]
            lines.append((cells, tf[at] * idf[at], len(shares)))
        length = float(np.linalg.norm(tf * idf))
        shares.append((part.kind, length, part.emphasis / length**EVENNESS if length else 0.0))
    if not lines:
        return None
    whole = float(np.linalg.norm([length * factor for _, length, factor in shares]))
    scaled = weighting.unit_length
    more = f"{others(rest)} are not listed. " if (rest := lines[MOST_FEATURES:]) else ""
    words = SumStep(
        "Each feature's value",
        _FORMULAS[weighting.frequency],
        ("feature", "f", "max f", "tf", "df", "N", "idf", "tf × idf", *["value"] * scaled),
        [
            [*cells, product, *([product * shares[share][2] / whole] if scaled else [])]
            for cells, product, share in lines[:MOST_FEATURES]
        ],
        "f is the feature's count in this text, and max f is the largest count in its template. N is the "
        f"number of training documents, and df is how many of them have the feature. {more}{case.unknown}",
    )
    if not scaled:
        return Sum("TF-IDF", [words])
    scales = SumStep(
        "The scale that gives the text a length of 1",
        (
            "factor = the template's weight / √length; scale = factor / L, where L² = Σ (length × factor)²",
            r"a_t = \frac{e_t}{\sqrt{\ell_t}}, \quad \mathrm{scale}_t = \frac{a_t}{L},"
            r" \quad L^2 = \sum_t (\ell_t a_t)^2",
        ),
        ("template", "length of its tf × idf", "factor", "scale"),
        [(kind, length, factor, factor / whole) for kind, length, factor in shares],
        f"L = {figure(whole)}. The square root stops a template with many features from outweighing the "
        "others.",
    )
    return Sum("TF-IDF", [words, scales])
