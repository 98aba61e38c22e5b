"""Tables to hand in."""

import pytest

from workbench.engine.writing.markup import latex
from workbench.engine.writing.tables import table_text

AWKWARD = ["a|b", "*bold* _x_", "<b>R&D</b>", "[link](x)", "`code`", "back\\|slash", "~~gone~~", "&amp;"]


def test_markdown_reads_back_as_the_same_text():
    from markdown_it import MarkdownIt

    text = table_text(".md", ["name|", "share"], [(each, 0.25) for each in [*AWKWARD, "two\nlines"]])
    cells = [each.children for each in MarkdownIt("js-default").parse(text) if each.type == "inline"]
    assert {child.type for cell in cells for child in cell} == {"text"}
    assert [cell[0].content for cell in cells][::2] == ["name|", *AWKWARD, "two lines"]


def test_latex_is_booktabs_with_figures_to_the_right():
    assert table_text(".tex", ["class", "F1"], [("R&D", "91.2%"), ("[a]", "−1")]).splitlines()[1:] == [
        r"\begin{tabular}{lr}", r"\toprule", r"class & F1 \\", r"\midrule", r"R\&D & 91.2\% \\",
        r"{[}a{]} & $-$1 \\", r"\bottomrule", r"\end{tabular}",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("a--b", "a-{}-b"),
        ("$5_#", r"\$5\_\#"),
        ("αβ λ", r"αβ $\lambda$"),
    ],
)
def test_latex_escapes(text, escaped):
    assert latex(text) == escaped
