"""A token and its tag in each row."""

from collections.abc import Iterator, Sequence

from workbench.engine.reading.column_names import (
    label_rank,
    names_part_of_speech,
    names_sentence,
    names_token,
)
from workbench.engine.reading.tables.tagged.token_table import NamedRow, Samples, TokenTable, are_single_words
from workbench.engine.reading.tokens.columns import are_places, are_tags, divided, sentence_starts
from workbench.engine.reading.tokens.sentences import TaggedSentence


def in_rows(look: TokenTable) -> Iterator[TaggedSentence] | None:
    single = {name: cells for name, cells in look.columns.items() if any(cells) and are_single_words(cells)}
    has_tags = any(map(are_tags, single.values()))
    # Our own exports mark each token within its sentence.
    marked = any("[[" in "".join(cells[:1]) for cells in look.columns.values())
    hinted = has_tags or any(map(names_token, single)) or len(_starts(look.lines, {})) > 2
    if marked or not hinted or not (text := look.word_column(single)):
        return None
    tags = {
        name: cells
        for name, cells in single.items()
        if name == look.chosen("label")
        or not (name == text or names_sentence(name) or (are_places(cells) and label_rank(name) > 5))
    }
    if (label := look.label_column(tags)) is None:
        return None
    others = {name: cells for name, cells in look.columns.items() if name not in (text, label)}
    words, starts = single[text], _starts(look.lines, others)
    # Beside a column of prose, a column of single words is more likely an id, a name or a target.
    prose = any(not (are_single_words(cells) or names_sentence(name)) for name, cells in others.items())
    if has_tags:
        fits = names_token(text) or (not prose and len(set(words)) > len(set(tags[label])))
    else:
        counted = any(map(names_sentence, others)) or len(starts) > 2
        fits = (
            counted
            and not prose
            and len(set(words)) > len(set(tags[label]))
            and _vary_within(starts, words, tags[label])
        )
    if not fits:
        return None
    unused = [name for name, cells in others.items() if name in tags and are_tags(cells)]
    return _sentences(look, look.settle(text, label, "the tags", unused), text, label)


def _starts(lines: Sequence[int], columns: Samples) -> set[int]:
    """The rows that start a sentence, by one of these columns or else after a blank line."""
    gaps = {at for at in range(1, len(lines)) if lines[at] > lines[at - 1] + 1}
    gaps = gaps if 2 * len(gaps) < len(lines) else set()
    return max(sentence_starts(columns), gaps, key=len)


def _vary_within(starts: set[int], words: Sequence[str], labels: Sequence[str]) -> bool:
    """A list of words that is sorted by class has no sentences, for its labels do not vary."""
    inner = [at for at in range(1, len(words)) if at not in starts]
    changes = sum(words[at] != words[at - 1] for at in inner)
    return bool(starts) and changes > 0.8 * len(inner) and any(labels[at] != labels[at - 1] for at in inner)


def _sentences(look: TokenTable, rows: list[NamedRow], text: str, label: str) -> Iterator[TaggedSentence]:
    others = {name: [cells[name] for _, cells in rows] for name in look.columns if name not in (text, label)}
    # One part of speech would give another away.
    known = None if names_part_of_speech(label) else next(filter(names_part_of_speech, others), None)
    for some in divided([cells[text] for _, cells in rows], _starts([line for line, _ in rows], others)):
        own = [cells for _, cells in rows[some] if cells[text].strip()]
        yield TaggedSentence(
            [cells[text].strip() for cells in own],
            [cells[label].strip() for cells in own],
            [cells[known] for cells in own] if known else None,
            look.part_of(rows[some.start][1]),
        )
