"""What a column's name says about its role."""

import re
from functools import lru_cache


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Each in order of how surely the name marks the role.
_TEXT = (
    word_set("text texts texte texto testo tekst текст 文本 テキスト"),
    word_set("""sentence review comment comments message body content tweet document utterance sms post
        context feedback response abstract article narrative phrase query passage transcript doc msg snippet
        satz kommentar nachricht commentaire avis comentario mensaje frase commento отзыв 评论 内容 本文"""),
    word_set(
        "description question title headline summary subject email answer input prompt note notes tokens"
    ),
)
_LABEL = (
    word_set(
        "label labels class gold klasse classe clase etiqueta étiquette etichetta метка класс 标签 ラベル"
    ),
    word_set("""category categories sentiment sense senseid intent target polarity emotion y stance species
        kategorie catégorie categoria categoría categorie категория 类别 classification annotation cats"""),
    word_set("topic tag tags genre verdict outcome decision vote spam diagnosis newsgroup"),
    word_set("rating stars score type result language lang code output"),
)
_ABOUT_A_COLUMN = word_set(
    "id confidence conf prob probability count length len date time url predicted pred #"
)
_ABOUT_LABELLING = frozenset(
    [
        "annotator",
        "annotator id",
        "annotation id",
        "lead time",
        "golden",
        "unit state",
        "trusted judgments",
        "worker id",
    ]
)
_SERIAL = word_set("# no nr num number ref reference key")
_TOKEN = word_set("token tokens word words form orth mot wort palabra parola")
_SENTENCE = word_set("sentence sent sid seq sequence utterance doc document")
_SENDER = word_set("sender author from user username")
_OTHERS = {
    "id": word_set("id idx index uid uuid guid no nr row #"),
    "group": word_set("group"),
    "part": word_set("split part partition set subset"),
    "target": word_set("target word lemma lexelt"),
}
_PART_WORDS = {
    "train": "train", "training": "train", "trn": "train", "dev": "dev", "devel": "dev", "development": "dev",
    "val": "dev", "valid": "dev", "validation": "dev", "test": "test", "testing": "test", "tst": "test",
    "testa": "dev", "testb": "test",
}  # fmt: skip
UNRANKED = 99
# The column in which an export keeps a document's further right answers.
OTHER_ANSWERS = "also right"


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]).lower()))


def _rank(name: str, tiers: tuple[frozenset[str], ...]) -> int:
    words = words_of(name)
    if len(words) > 4 or _ABOUT_A_COLUMN & set(words):
        return UNRANKED
    for rank, tier in enumerate(tiers):
        if tier & set(words):
            return 2 * rank + (len(words) > 1)
    return UNRANKED


def text_rank(name: str) -> int:
    """Lower for a name that more surely marks the text."""
    return _rank(name, _TEXT)


def label_rank(name: str) -> int:
    return _rank(re.sub(r"[ _]id$", " code", name, flags=re.IGNORECASE).replace(" code", " of"), _LABEL)


def names_role(name: str, role: str) -> bool:
    words = words_of(name)
    if role == "id" and (words[-1:] == ("id",) or name.startswith("Unnamed: 0")):
        return True
    return (
        len(words) == 1 + (words[-1:] in (("id",), ("word",)) and len(words) > 1)
        and words[0] in _OTHERS[role]
    )


def names_title(name: str) -> bool:
    words = words_of(name)
    return len(words) <= 2 and words[-1:] in (("title",), ("headline",), ("subject",), ("heading",))


def about_labelling(name: str) -> bool:
    """Whether it tells who labelled a text or how, and not with what."""
    return " ".join(words_of(name)) in _ABOUT_LABELLING


def names_coder(name: str) -> bool:
    """Such as "coder 2" or "rater_anna", whose cells are that person's labels."""
    return bool(
        re.fullmatch(
            r"(?i)(label[ _]?)?(coder|rater|annotator|judge)([ _-]?\d+|[ _-][^\W\d_]+)([ _]label)?", name
        )
    )


def names_serial(name: str) -> bool:
    """Whether it is like "Ticket #" or "Order no.", which marks an id only if no value repeats."""
    words = words_of(name)
    return len(words) == 2 and words[-1] in _SERIAL


def is_usual_name(cell: str) -> bool:
    """Whether a cell is one of the names that headers usually have."""
    words = words_of(cell)
    if (len(words) != 1 and (len(words) != 2 or " " in cell.strip())) or re.search(r"[,;|\t]", cell):
        return False
    return min(text_rank(cell), label_rank(cell)) < UNRANKED or words[-1] == "id"


def part_named(name: str) -> str | None:
    """The part that a file's, folder's or cell's name speaks of: train, dev or test."""
    parts = {_PART_WORDS[word] for word in words_of(name) if word in _PART_WORDS}
    return parts.pop() if len(parts) == 1 else None


def names_token(name: str) -> bool:
    """Such as "Word" or "tokens"."""
    words = words_of(name)
    return 0 < len(words) <= 2 and words[0] in _TOKEN and set(words[1:]) <= {"text", "form", "list"}


def names_sentence(name: str) -> bool:
    """Such as "Sentence #" or "sent_id", whose cells say which sentence a token is in."""
    words = words_of(name)
    return 0 < len(words) <= 2 and words[0] in _SENTENCE and set(words[1:]) <= _SERIAL | _OTHERS["id"]


def names_part_of_speech(name: str) -> bool:
    return not {"pos", "upos", "xpos", "postag"}.isdisjoint(words_of(name))


def names_sender(name: str) -> bool:
    """Such as "Author" or "sender_name", in a table of messages."""
    words = words_of(name)
    return 0 < len(words) <= 2 and words[0] in _SENDER and set(words[1:]) <= {"name", "id"}
