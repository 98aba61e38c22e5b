"""The real corpora that can be downloaded, with their credit and terms."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Remote:
    name: str
    url: str
    # As "sha256:..." or "md5:...".
    checksum: str


@dataclass(frozen=True)
class Download:
    name: str
    title: str
    description: str
    credit: str
    terms: str
    size: str
    files: tuple[Remote, ...]
    # The one file to take from an archive that holds several corpora.
    member: str | None = None


_NLTK = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora"
_TREC = "https://cogcomp.seas.upenn.edu/Data/QA/QC"
_BANKING = "https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/master/banking_data"
_SENSEVAL = Remote("senseval.zip", f"{_NLTK}/senseval.zip", "md5:bfc6a33c62ddc2ec24b02701a2f364ff")
_NO_TERMS = "Its terms of use are not known. Ask the authors before you share it."


def _senses(word: str, description: str, authors: str) -> Download:
    credit, terms = f"{authors}; prepared by Ted Pedersen", "Distributed with permission by NLTK."
    return Download(
        word, f"Senses of “{word}”", description, credit, terms, "about 2 MB", (_SENSEVAL,), f"{word}.pos"
    )


CATALOGUE = (
    Download(
        "sms",
        "SMS spam",
        "5,574 text messages, spam or ham (not spam).",
        "Almeida, Gómez Hidalgo and Yamakami, 2011",
        "Free for all purposes.",
        "under 1 MB",
        (
            Remote(
                "smsspamcollection.zip",
                "https://archive.ics.uci.edu/ml/machine-learning-databases/00228/smsspamcollection.zip",
                "sha256:1587ea43e58e82b14ff1f5425c88e17f8496bfcdb67a583dbff9eefaf9963ce3",
            ),
        ),
    ),
    _senses("serve", "4,378 uses of the verb, in four senses.", "Leacock and others"),
    _senses("line", "4,146 uses of the noun, in six senses.", "Leacock and others"),
    _senses("hard", "Uses of the adjective, in three senses.", "Leacock and others"),
    _senses("interest", "Uses of the noun, in six senses.", "Bruce and Wiebe"),
    Download(
        "movie-reviews",
        "Film reviews",
        "2,000 reviews, positive or negative.",
        "Pang and Lee, 2004",
        "Distributed by NLTK. Its README gives the terms.",
        "about 4 MB",
        (Remote("movie_reviews.zip", f"{_NLTK}/movie_reviews.zip", "md5:155de2b77c6834dd8eea7cbe88e93acb"),),
    ),
    Download(
        "20-newsgroups",
        "20 Newsgroups",
        "18,846 posts on 20 topics, with their own test set.",
        "Ken Lang, 1995, and Jason Rennie",
        _NO_TERMS,
        "about 14 MB",
        (
            Remote(
                "20news-bydate.tar.gz",
                "https://ndownloader.figshare.com/files/5975967",
                "sha256:8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610",
            ),
        ),
    ),
    Download(
        "trec",
        "TREC questions",
        "5,952 questions in 50 classes, with their own test set.",
        "Li and Roth, 2002",
        _NO_TERMS,
        "under 1 MB",
        (
            Remote(
                "train_5500.label",
                f"{_TREC}/train_5500.label",
                "sha256:9e4c8bdcaffb96ed61041bd64b564183d52793a8e91d84fc3a8646885f466ec3",
            ),
            Remote(
                "TREC_10.label",
                f"{_TREC}/TREC_10.label",
                "sha256:033f22c028c2bbba9ca682f68ffe204dc1aa6e1cf35dd6207f2d4ca67f0d0e8e",
            ),
        ),
    ),
    Download(
        "banking77",
        "Banking77",
        "13,083 customers' questions in 77 classes, with their own test set.",
        "Casanueva and others, 2020",
        "CC BY 4.0.",
        "about 1 MB",
        (
            Remote(
                "train.csv",
                f"{_BANKING}/train.csv",
                "sha256:b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b",
            ),
            Remote(
                "test.csv",
                f"{_BANKING}/test.csv",
                "sha256:d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d",
            ),
        ),
    ),
)
