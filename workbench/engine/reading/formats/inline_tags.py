"""A sentence on each line, with a tag joined to each token: "The/DT cat/NN", or "The_DT cat_NN"."""

from collections.abc import Iterator

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.source import SourceFile
from workbench.engine.reading.tokens.sentences import TaggedSentence, token_corpus


def _joining_mark(source: SourceFile) -> str | None:
    lines = source.filled_sample[:100]
    tokens = [token for line in lines for token in line.split()]
    for mark in "/_|":
        tags = [tag for word, _, tag in (token.rpartition(mark) for token in tokens) if word and tag]
        tagged = len(tags) >= max(0.95 * len(tokens), 1.5 * len(lines))
        if tagged and 1 < len(set(tags)) < len(set(tokens)) / 2:
            return mark
    return None


def _read(source: SourceFile) -> Corpus:
    mark = _joining_mark(source) or "/"
    source.session.assume(f"Each token is a document, and its label follows the last {mark}.")

    def sentences() -> Iterator[TaggedSentence]:
        for number, line in enumerate(source.lines(), 1):
            pieces = [token.rpartition(mark) for token in line.split()]
            if all(word and tag for word, _, tag in pieces):
                yield TaggedSentence([word for word, _, _ in pieces], [tag for _, _, tag in pieces])
            else:
                source.session.skip_row(source.name, f"line {number}", "a token with no tag")

    return token_corpus(sentences(), source.session.progress)


INLINE_TAGS = Reader("word-tag", "Tokens as word/TAG", lambda source: bool(_joining_mark(source)), _read)
