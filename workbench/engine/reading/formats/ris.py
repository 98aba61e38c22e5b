"""RIS, the references that screening tools and reference managers export."""

import re

from workbench.engine.corpus.corpus import Corpus
from workbench.engine.reading.formats.base import Reader
from workbench.engine.reading.source import SourceFile

_TEXT = (("title", "primary_title"), ("abstract", "notes_abstract"))
_FIELDS = ("year", "journal_name", "secondary_title", "doi")
# How ASReview and Rayyan note a decision.
_DECISION = re.compile(r'ASReview_((?:ir)?relevant)|RAYYAN-INCLUSION: \{"[^"]*"=>"(\w+)"\}')


def _read(source: SourceFile) -> Corpus:
    import rispy

    records = rispy.loads(source.text().replace("\r\n", "\n"), skip_unknown_tags=True)
    parts = ([next(filter(None, map(record.get, keys)), "") for keys in _TEXT] for record in records)
    decisions = (_DECISION.search(" ".join(record.get("notes", ()))) for record in records)
    fields = {name: [str(record.get(name, "")) for record in records] for name in _FIELDS}
    source.session.assume("A reference's title and abstract are its text.")
    return Corpus(
        texts=["\n".join(filter(None, own)) for own in parts],
        labels=[(found[1] or found[2],) if found else () for found in decisions],
        ids=[str(record.get("id") or number) for number, record in enumerate(records, 1)],
        fields={name: cells for name, cells in fields.items() if any(cells)},
    )


def _recognises(source: SourceFile) -> bool:
    return any(re.match(r"TY  - [A-Z]+\s*$", line) for line in source.filled_sample[:10])


RIS = Reader("ris", "RIS references", _recognises, _read)
