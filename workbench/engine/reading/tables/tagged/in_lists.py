"""A sentence in each row, as a list of its tokens beside a list of their tags."""

from collections.abc import Iterator

from workbench.engine.base.messages import Message
from workbench.engine.reading.column_names import UNRANKED, label_rank, names_part_of_speech
from workbench.engine.reading.tables.nested_cells import items_in
from workbench.engine.reading.tables.tagged.token_table import NamedRow, TokenTable, are_single_words, list_in
from workbench.engine.reading.tokens.columns import are_tags
from workbench.engine.reading.tokens.sentences import TaggedSentence


def in_lists(look: TokenTable) -> Iterator[TaggedSentence] | None:
    lists = {
        name: [item for cell in cells[:200] for item in list_in(cell)]
        for name, cells in look.columns.items()
        if look.runs_beside(name, *look.columns)
    }
    text = look.word_column({name: items for name, items in lists.items() if are_single_words(items)})
    if text is None:
        return None
    tags = {
        name: items
        for name, items in lists.items()
        if look.runs_beside(name, text)
        and (are_tags(items) or _are_other_tags(look, name, items, lists[text]))
    }
    if (label := look.label_column(tags)) is None:
        return None
    rows = look.settle(text, label, "a tag for each token", [name for name in tags if name != label])
    look.ask_about(label, look.labels_of_whole_texts())
    if all(tag.isdecimal() for tag in tags[label]) and not look.session.options.map_label:
        cure = "To score whole names, use {map_label} to name each, as in 0=O and 1=B-PER."
        look.session.assume(Message(f'The tags in "{label}" are numbers.', cure))
    return _sentences(look, rows, text, label)


def _are_other_tags(look: TokenTable, name: str, items: list[str], words: list[str]) -> bool:
    """Two columns of prose may be of equal lengths, so words with spaces between need more signs."""
    named = label_rank(name) < UNRANKED or names_part_of_speech(name) or name == look.chosen("label")
    few = 2 * len(set(items)) < len(set(words))
    if items_in(look.columns[name][0]) is not None:
        return named or few
    return named and few and len(set(look.lengths[name])) > 2


def _sentences(look: TokenTable, rows: list[NamedRow], text: str, label: str) -> Iterator[TaggedSentence]:
    for line, cells in rows:
        words, tags = list_in(cells[text]), list_in(cells[label])
        if tags and len(words) != len(tags):
            look.session.skip_row(
                look.table.source_name, look.table.place(line), "not as many tags as tokens"
            )
        else:
            yield TaggedSentence(words, tags or [""] * len(words), None, look.part_of(cells))
