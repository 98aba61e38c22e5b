"""How long a text is and how it is laid out. Amounts fall into bands, which every learner can use."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.engine.base.chunks import running_total
from workbench.engine.features.blocks import Block, FeatureCounter
from workbench.engine.features.templates.base import Template
from workbench.engine.features.templates.document import Document, DocumentTemplate, Feature, Found
from workbench.engine.features.templates.words import token_types
from workbench.engine.features.text.source import Source
from workbench.engine.features.text.strings import Strings
from workbench.engine.features.text.tokeniser import normalise
from workbench.engine.features.text.tokens import each_line

_HTML = re.compile(r"</?(?:a|b|br|div|font|h[1-6]|html|i|img|li|p|span|table|td|tr)\b[^<>]{0,500}>", re.I)
# A text's opening is enough to judge its capitals.
_CAPITALS_READ = 100_000


def band(count: int) -> str:
    """0, 1, 2, 3-4, 5-8, 9-16 and so on."""
    top = 1 << (count - 1).bit_length()
    return str(count) if count <= 2 else f"{top // 2 + 1}-{top}"


def share(part: int, whole: int) -> str:
    for limit, words in ((0, "no"), (0.05, "up to 5%"), (0.2, "5-20%"), (0.5, "20-50%")):
        if part <= limit * whole:
            return words
    return "over 50%"


def _stand_in(token: str) -> str:
    """As many bytes as a word has characters, and none for punctuation."""
    return "x" * len(normalise(token, False)) if token[0].isalnum() else ""


@dataclass(frozen=True)
class Length(Template):
    name = "length"
    title = "Length of text"
    help = "The text's length in words and characters, and the average length of its words."
    example = "length:17-32 words"
    follows_wording = False

    def blocks(self, source: Source) -> list[Block]:
        forms = source.respelt(_stand_in, each_line(_stand_in))
        spelt = forms.vocabulary.strings
        letters_by_type = np.append(spelt.ends - spelt.starts, 0)[forms.ids]
        counter = FeatureCounter(self.prefix)
        for rows in source.chunks(f"Finding features: {self.name}"):
            types, bounds = token_types(source, rows)
            letters = letters_by_type[types]
            totals = np.diff([running_total(letters > 0)[bounds], running_total(letters)[bounds]]).tolist()
            names = []
            for words, all_letters, characters in zip(*totals, source.lengths[rows].tolist(), strict=True):
                mean = f"mean word length {round(2 * all_letters / words) / 2:g}" if words else ""
                names += [f"{band(words)} words", f"{band(characters)} characters", mean]
            counter.add(Strings.of(names), np.arange(len(bounds)) * 3)
        return [counter.block()]


@dataclass(frozen=True)
class Layout(DocumentTemplate):
    name = "layout"
    title = "Layout of text"
    help = (
        "How the text is laid out: its number of lines, and its use of quoted lines, indents, capitals "
        "and HTML."
    )
    example = "layout:over 50% quoted lines"
    follows_wording = False

    def features(self, document: Document) -> Iterator[Found]:
        lines = document.text.rstrip().splitlines()
        yield "1 line" if len(lines) == 1 else f"{band(len(lines))} lines"
        if len(lines) > 1:
            yield f"{share(sum(not line.strip() for line in lines), len(lines))} blank lines"
            yield f"{share(sum(line[:1].isspace() for line in lines), len(lines))} indented lines"
        if quoted := sum(line.lstrip().startswith(">") for line in lines):
            yield f"{share(quoted, len(lines))} quoted lines"
        opening = document.text[:_CAPITALS_READ]
        yield f"{share(sum(map(str.isupper, opening)), sum(map(str.isalpha, opening)))} capitals"
        if tag := _HTML.search(document.text):
            yield Feature("HTML", tag.span())
