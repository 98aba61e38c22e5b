"""Rules that label texts: LABEL: word or phrase, or LABEL: /regular expression/."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from workbench.engine.base.arrays import Array, Rows
from workbench.engine.base.errors import WorkbenchError, cannot_open
from workbench.engine.base.memo import Memo
from workbench.engine.base.progress import Progress
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.classes import spelling_key, tidy
from workbench.engine.corpus.relabelling import Relabelling
from workbench.engine.corpus.splitting.splits import NO_ROWS
from workbench.engine.features.text.english import STOP_WORDS
from workbench.engine.labelling.matching import pattern_of
from workbench.engine.labelling.query import has_operator, rule_matches
from workbench.engine.labelling.text_map import word_template
from workbench.engine.model.classifier import ModelContents
from workbench.engine.model.schemes import scheme_for
from workbench.engine.reading.decoding import decode
from workbench.engine.writing.inputs import note_input

Rule = tuple[str, str]
MOST_RULES, _MOST_BYTES = 2000, 1_000_000
_SUGGESTED = 5
_NO_TEXTS = Corpus([], [], [])
_FORM = "Write LABEL: word or phrase, or LABEL: /pattern/."


def parse_rules(text: str, classes: Iterable[str] = (), name: str = "") -> tuple[Rule, ...]:
    """One a line. Blank lines and those that start with # are passed over. Labels are spelt as `classes`."""
    spelling = {spelling_key(label): label for label in classes}
    rules: dict[Rule, None] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        place = f"{name}, line {number}" if name else f"Line {number}"
        # A label may hold a colon, as in "LOC:city: town", and so may a pattern.
        parts = re.fullmatch(r"((?:(?!:/).)+?):\s+(\S.*)", line.strip()) or re.fullmatch(
            r"(.+?):(.+)", line.strip()
        )
        if not parts or not (label := tidy(parts[1])):
            raise WorkbenchError(f'"{line.strip():.60}" is not a rule. {_FORM}', place=place)
        try:
            rule_matches(_NO_TEXTS, NO_ROWS, parts[2], Progress())
        except WorkbenchError as error:
            raise WorkbenchError(error, place=place) from None
        rules[spelling.setdefault(spelling_key(label), label), parts[2]] = None
        if len(rules) > MOST_RULES:
            raise WorkbenchError(
                f"There may be {MOST_RULES:,} rules at most. Join rules of the same class into one, as in "
                "LABEL: /one|other/.",
                place=place,
            )
    return tuple(rules)


def read_rules(path: str | os.PathLike[str], classes: Iterable[str] = ()) -> tuple[Rule, ...]:
    note_input(path)
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise cannot_open(path, error) from error
    if len(data) > _MOST_BYTES:
        raise WorkbenchError(f"{path} is over 1 MB, too large for a file of rules. {_FORM}")
    if not (rules := parse_rules(decode(data, ["utf-8"])[0], classes, Path(path).name)):
        raise WorkbenchError(f"{path} holds no rules. {_FORM}")
    return rules


def rules_text(rules: Iterable[Rule]) -> str:
    return "".join(f"{label}: {pattern}\n" for label, pattern in rules)


@dataclass(frozen=True)
class RuleReport:
    label: str
    pattern: str
    # Texts that it matches, and those of them that a rule of another class matches too.
    covered: int
    conflicts: int
    # Those of them that a person has labelled, and how many of those have its label.
    judged: int
    agreed: int


@dataclass(frozen=True, eq=False)
class Votes:
    """What some rules say of some rows."""

    rules: tuple[Rule, ...]
    rows: Rows
    # For each rule, the positions in `rows` that it matches.
    matches: Sequence[Array]

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        rows: Rows,
        rules: tuple[Rule, ...],
        progress: Progress,
        known: Memo | None = None,
    ) -> "Votes":
        """`known` keeps each pattern's matches, for as long as the texts and rows are the same."""
        memo, matches = known or Memo(0), []
        for number, (_, pattern) in enumerate(rules):
            progress.update(f"Trying rule {number + 1} of {len(rules)}", number / len(rules))

            def find(pattern: str = pattern) -> Array:
                return np.flatnonzero(rule_matches(corpus, rows, pattern, progress))

            matches.append(memo.get(pattern, find, progress))
        return cls(rules, rows, matches)

    def _tally(self) -> tuple[list[str], Array]:
        classes = sorted({label for label, _ in self.rules})
        votes = np.zeros((len(self.rows), len(classes)), np.int16)
        for (label, _), positions in zip(self.rules, self.matches, strict=True):
            votes[positions, classes.index(label)] += 1
        return classes, votes

    def answers(self, corpus: Corpus) -> list[tuple[str, ...]]:
        """For each row, the labels that its votes give it."""
        names, votes = self._tally()
        winners = scheme_for(corpus).winners(votes)
        return [tuple(names[at] for at in np.flatnonzero(row).tolist()) for row in winners]

    def reports(self, corpus: Corpus) -> list[RuleReport]:
        votes = self._tally()[1]
        contested = (votes > 0).sum(axis=1) > np.maximum(scheme_for(corpus).winners(votes).sum(axis=1), 1)
        own = np.isin(self.rows, corpus.labelled_by(*origins.SAMPLED, *origins.CHOSEN))
        found = []
        for (label, pattern), positions in zip(self.rules, self.matches, strict=True):
            judged = self.rows[positions[own[positions]]].tolist()
            agreed = sum(label in corpus.labels[row] for row in judged)
            found.append(
                RuleReport(
                    label, pattern, len(positions), int(contested[positions].sum()), len(judged), agreed
                )
            )
        return found

    def relabelling(self, corpus: Corpus) -> Relabelling:
        """Replaces what earlier rules gave. A person's label always stays."""
        changes: dict[int, tuple[tuple[str, ...], str]] = {}
        for row, given in zip(self.rows.tolist(), self.answers(corpus), strict=True):
            answers, origin = corpus.labels[row], corpus.origin(row)
            if not corpus.accepts(row, origins.RULE):
                continue
            if given and (answers, origin) != (given, origins.RULE):
                changes[row] = given, origins.RULE
            elif not given and answers and origin == origins.RULE:
                earlier = corpus.asked_labels(row)
                changes[row] = earlier, origins.LANGUAGE_MODEL if earlier else origins.FILE
        return Relabelling(changes, self.rules)


def suggested_rules(corpus: Corpus, model: ModelContents) -> list[Rule]:
    """For each class, the words of most weight that none of the rules matches yet."""
    patterns = [
        pattern_of(pattern)
        for _, pattern in corpus.rules
        if not (pattern.startswith("/") or has_operator(pattern))
    ]
    found = []
    for task in model.tasks.values() if "weights" in model.learner.shows else ():
        columns = np.array(task.space.ranges.get(word_template(corpus).name, ()), dtype=np.intp)
        columns = columns[task.space.document_frequency[columns] > 1]
        weights = task.parameters.by_class()
        ending = "*" if task.space.settings.options.stemming else ""
        for class_id, label in enumerate(task.classes):
            own, kept = weights.lookup(class_id), weights.kept(class_id, columns)
            best = kept[np.argsort(-own[kept], kind="stable")[: 10 * _SUGGESTED]]
            words = (name.partition(":")[2] for name in task.space.names(best[own[best] > 0]))
            new = [
                word
                for word in words
                if word.isalpha() and word not in STOP_WORDS and not any(old.search(word) for old in patterns)
            ]
            found += [(label, word + ending) for word in new[:_SUGGESTED]]
    return found
