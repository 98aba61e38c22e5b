import itertools

import pytest

from workbench.engine.corpus.labels import origins
from workbench.engine.corpus.labels.record import LabelRecord

RANKED = [[origins.MODEL], [origins.RULE, origins.of_round(2)], list(origins.BY_PEOPLE)]


@pytest.mark.parametrize(("old", "new"), list(itertools.product(range(3), repeat=2)))
def test_a_person_outranks_a_rule_and_a_rule_a_model(old, new):
    for held, offered in itertools.product(RANKED[old], RANKED[new]):
        record = LabelRecord([("a",), ()], [held, origins.FILE])
        assert record.accepts(0, offered) == (new >= old) and record.accepts(1, offered)


def test_an_export_has_each_label_with_its_origin():
    record = LabelRecord([("a", "b"), (), ("b",)], multi_label=True).changed({2: (("c",), origins.RULE)})
    assert record.label_columns() == {
        "label": ["a; b", "", "c"],
        "label_origin": ["file", "", "rule"],
        "model_label": ["", "", "c"],
    }
    assert record.label_columns(as_lists=True)["label"] == ['["a", "b"]', "", '["c"]']
