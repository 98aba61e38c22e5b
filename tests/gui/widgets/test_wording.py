import pytest

from workbench.engine.base.messages import Message
from workbench.gui.widgets.wording import with_controls


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (Message("", "{Name one with text_column}."), "Give the right column the role “text”."),
        (Message("", "(if wrong, {give encoding})"), "(if wrong, set “Encoding”)"),
        (Message("No --key.", "Give {another format}."), "No --key. Give another format."),
        (
            Message("Two.", "{Give multi_label:first}."),
            "Two. To change what is learned, use “Several labels” in the import options.",
        ),
        ('The label "--key {sheet}" is rare.', 'The label "--key {sheet}" is rare.'),
    ],
)
def test_messages_name_controls_rather_than_flags(message, expected):
    assert with_controls(message) == expected
