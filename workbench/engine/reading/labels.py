"""Tidying labels as they are read."""

import difflib
import re
from collections import Counter, defaultdict
from dataclasses import replace

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import Message
from workbench.engine.base.phrases import counted, listed, quoted
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.from_python import EMPTY_LIST
from workbench.engine.corpus.labels.classes import NONE, spelling_key, tidy
from workbench.engine.corpus.renaming import label_counts, renamed
from workbench.engine.reading.column_names import OTHER_ANSWERS
from workbench.engine.reading.files import SENSE_FORMATS
from workbench.engine.reading.options import WHOLE_CELLS
from workbench.engine.reading.session import Session

_POINT_ZERO = re.compile(r"-?\d+(\.0+|(\.0+)?[eE]\+00)")


def merge_spellings(corpus: Corpus, session: Session) -> Corpus:
    counts = label_counts(corpus)
    families: dict[str, list[str]] = defaultdict(list)
    for label in counts:
        families[spelling_key(label)].append(label)
    names: dict[str, str] = {}
    merges = []
    for key, family in families.items():
        uses: Counter[str] = Counter()
        for label in family:
            uses[tidy(label)] += counts[label]
        commonest = uses.most_common(1)[0][0]
        names |= dict.fromkeys(family, commonest)
        if key and len(family) > 1:
            merges.append(f'{quoted(label for label in family if label != commonest)} into "{commonest}"')
    if merges:
        session.warn(f"Merged labels that differ only in case, spaces or form: {listed(merges)}.")
    # A column of whole numbers with a gap in it is often saved as 1.0, 2.0.
    if names and all(map(_POINT_ZERO.fullmatch, names.values())):
        names = {label: spelling_key(label) for label in names}
    return renamed(corpus, names)


def without_withheld(corpus: Corpus, session: Session) -> Corpus:
    """-1 stands for a withheld answer where a whole test part has it, and nothing else does."""
    like, withheld = session.like, ("-1",)
    if withheld not in corpus.labels or (like and "-1" in like.classes) or not (corpus.parts or like):
        return corpus
    parts = corpus.parts or ["test"] * len(corpus)
    if any((own == withheld) != (part == "test") for own, part in zip(corpus.labels, parts, strict=True)):
        return corpus
    session.assume(
        "Every label of the test set is -1, which means that its answers are withheld. Those texts are "
        "read as having no label."
    )
    return replace(corpus, labels=[() if own == withheld else own for own in corpus.labels])


def warn_of_misspellings(corpus: Corpus, session: Session) -> None:
    counts = corpus.class_counts
    unnamed = (name for name in counts if _is_wording(name) and not session.names_class(name))
    for name in sorted(unnamed, key=counts.__getitem__)[:20]:
        # Far rarer than its like, or "unhappy" would be taken for "happy".
        enough = 10 if counts[name] <= 2 else 20 * counts[name]
        common = {other.casefold(): other for other, count in counts.items() if count >= enough}
        for likely in difflib.get_close_matches(name.casefold(), common, n=1, cutoff=0.85):
            if abs(len(likely) - len(name)) <= 1 or counts[name] <= 2:
                session.warn(
                    f'The rare label "{name}" may be a misspelling of "{common[likely]}". If so, merge them.'
                )


def _is_wording(label: str) -> bool:
    """Codes such as SERVE10 and B-LOC differ by a character on purpose."""
    return label.replace(" ", "").isalpha()


def map_labels(corpus: Corpus, session: Session) -> Corpus:
    wanted = session.options.map_label
    if not wanted:
        return corpus
    by_key = {spelling_key(old): tidy(new) for old, new in wanted.items()}
    present = {spelling_key(label): label for label in label_counts(corpus)}
    absent = [old for old in wanted if spelling_key(old) not in present]
    if absent and present and session.labelled and session.like is None:
        session.warn(
            Message(
                "",
                "{map_label} names {absent}, but the labels are {present}.",
                absent=quoted(absent),
                present=quoted(sorted(present.values())),
            )
        )
    return renamed(corpus, {label: by_key[key] for key, label in present.items() if key in by_key})


def choose_one_label(corpus: Corpus, session: Session) -> Corpus:
    """Texts keep all of several labels, unless the user chose otherwise."""
    choice = session.options.multi_label
    # A sense-tagged instance may have several right answers, of which any will do.
    alternatives = corpus.format in SENSE_FORMATS or OTHER_ANSWERS in corpus.columns
    several = [] if alternatives else [answers for answers in corpus.labels if len(answers) > 1]
    multi_label = bool(several or (NONE,) in corpus.labels or (session.like and session.like.multi_label))
    corpus = (
        renamed(corpus, {EMPTY_LIST: NONE if multi_label else ""})
        if (EMPTY_LIST,) in corpus.labels
        else corpus
    )
    counts = label_counts(corpus)
    if multi_label:
        session.settle(label_choices=tuple(label for label, _ in counts.most_common() if label != NONE))
    if choice == WHOLE_CELLS:
        return corpus
    if choice is None:
        if several and session.labelled:
            session.assume(
                Message(
                    f"{counted(len(several), 'text')} {'has' if len(several) == 1 else 'have'} several "
                    f"labels, such as {quoted(several[0], most=4)}. The model learns all of them.",
                    "To keep only the first label of each text, {give multi_label:first}. If each cell "
                    "is one label, {give multi_label:whole}.",
                )
            )
        return replace(corpus, multi_label=True) if multi_label else corpus
    if choice == "first":
        if several:
            session.warn(f"Kept only the first label of {counted(len(several), 'text')} that had several.")
        return replace(corpus, labels=[answers[:1] for answers in corpus.labels]) if several else corpus
    chosen = next((label for label in counts if spelling_key(label) == spelling_key(choice)), None)
    if chosen is None and session.labelled and session.like is None:
        raise WorkbenchError(
            f'No text in {corpus.name} has the label "{choice}".',
            "{Give multi_label:first}, or one of {labels}.",
            labels=quoted(label for label, _ in counts.most_common()),
        )
    chosen = chosen or choice
    yes, no = (chosen,), (f"not {chosen}",)
    session.assume(f'The model learns only whether a text has the label "{chosen}" or not.')
    return replace(
        corpus, labels=[answers and (yes if chosen in answers else no) for answers in corpus.labels]
    )
