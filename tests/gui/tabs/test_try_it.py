import pytest


@pytest.mark.slow
def test_examples_are_of_the_chosen_word(window, user, documents, tmp_path):
    items = "".join(
        f'<lexelt item="{word}.n">'
        + "".join(
            f'<instance id="{word}{n}"><answer instance="{word}{n}" senseid="{word}{n % 2}"/>'
            f"<context>item{n} cue{n % 2} <head>{word}</head> place{n}</context></instance>"
            for n in range(20)
        )
        + "</lexelt>"
        for word in ("bank", "crane", "plant")
    )
    (tmp_path / "words.xml").write_text(f"<corpus>{items}</corpus>")
    user.open(tmp_path / "words.xml")
    tab = window.show_tab("try_it")
    for word in ("crane", "bank"):
        window.state.set_task(f"{word}.n")
        user.settle()
        for _ in range(5):
            user.click(tab.example)
            assert word in tab.prediction.text.toPlainText()
