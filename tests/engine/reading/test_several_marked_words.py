import pytest

from workbench.engine.reading.read import read_pasted


@pytest.mark.parametrize(
    ("marked", "warned"),
    [
        ({"river": ["bank"], "money": ["banks"], "living": ["plant"], "factory": ["plant"]}, True),
        ({"river": ["bank"], "money": ["banks"]}, False),
        ({"literal": ["bank", "plant"], "figurative": ["plant", "root"]}, False),
    ],
)
def test_senses_of_different_words_are_pointed_to_the_word_column(marked, warned):
    lines = [f"{sense},we saw the [[{word}]] there" for sense, words in marked.items() for word in words]
    corpus = read_pasted("\n".join(["sense,text", *lines]))
    assert any('add a column "word"' in line for line in corpus.warnings) == warned
