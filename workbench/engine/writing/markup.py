"""Tables as text to paste: Markdown, LaTeX, or columns. Whatever a cell holds stays text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

Cells = Iterable[Sequence[Any]]

_FIGURE = re.compile(r"[-+−<> ]*(\d[\d,.]*(e[-+−]?\d+)?|∞)%?|[–…]?")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&$]")
_LATEX = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    # After the end of a row these would be read as its arguments.
    **{mark: f"{{{mark}}}" for mark in "[]*"},
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}",
}  # fmt: skip
# Signs that Workbench itself writes, and that pdfLaTeX does not know.
_SIGNS = {
    "−": "-", "∞": r"\infty", "≥": r"\geq", "≤": r"\leq", "→": r"\rightarrow", "←": r"\leftarrow",
    "∧": r"\wedge", "‖": r"\|", "√": r"\surd", "α": r"\alpha", "γ": r"\gamma", "η": r"\eta", "λ": r"\lambda",
    "φ": r"\phi", "κ": r"\kappa", "Σ": r"\Sigma", "Δ": r"\Delta", "₁": "{}_1", "₂": "{}_2",
    "Π": r"\Pi", "∂": r"\partial",
    "‹": r"\langle", "›": r"\rangle", "✓": r"\surd",
}  # fmt: skip
# A Greek word is left whole. The last choice parts what TeX would join, such as two hyphens.
_LATEX_MARK = re.compile(
    rf"[\u0370-\u03ff]{{2,}}|[{re.escape(''.join([*_LATEX, *_SIGNS]))}]|([-',])(?=\1)", re.UNICODE
)


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()


def markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", _one_line(text))


def latex(text: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        mark = found[0]
        return (
            f"${_SIGNS[mark]}$" if mark in _SIGNS else f"{mark}{{}}" if found[1] else _LATEX.get(mark, mark)
        )

    return _LATEX_MARK.sub(escaped, _one_line(text))


def _as_text(header: Sequence[str], rows: Cells) -> tuple[list[list[str]], list[bool]]:
    """The header and the rows, and whether each column holds only figures."""

    def written(cell: Any) -> str:
        return "" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell)

    body = [list(map(written, row)) for row in rows]
    figures = [all(_FIGURE.fullmatch(row[at]) for row in body) for at in range(len(header))]
    return [list(header), *body], figures


def markdown_table(header: Sequence[str], rows: Cells) -> Iterator[str]:
    lines, figures = _as_text(header, rows)
    for number, line in enumerate(lines):
        yield f"| {' | '.join(map(markdown, line))} |\n"
        if not number:
            yield f"|{'|'.join('--:' if right else '---' for right in figures)}|\n"


def latex_table(header: Sequence[str], rows: Cells) -> Iterator[str]:
    lines, figures = _as_text(header, rows)
    yield "% Needs \\usepackage{booktabs}.\n"
    yield f"\\begin{{tabular}}{{{''.join('r' if right else 'l' for right in figures)}}}\n\\toprule\n"
    for number, line in enumerate(lines):
        yield " & ".join(map(latex, line)) + " \\\\\n" + ("" if number else "\\midrule\n")
    yield "\\bottomrule\n\\end{tabular}\n"


def aligned_table(header: Sequence[str], rows: Cells) -> Iterator[str]:
    lines, figures = _as_text(header, rows)
    lines = [list(map(_one_line, line)) for line in lines]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, widths, figures, strict=True)
        yield "  ".join(c.rjust(w) if right else c.ljust(w) for c, w, right in cells).rstrip() + "\n"


MARKUPS: dict[str, Callable[[Sequence[str], Cells], Iterator[str]]] = {
    ".md": markdown_table,
    ".tex": latex_table,
}
