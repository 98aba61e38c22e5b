"""scikit-learn's users keep an estimator by pickle. This one was made by the first release."""

import json
import pickle
from pathlib import Path

import numpy as np

import workbench

DATA = Path(__file__).parent / "data" / "estimator-1"


def test_a_kept_estimator_predicts_as_it_did():
    expected = json.loads((DATA / "expected.json").read_text(encoding="utf-8"))
    kept, texts = pickle.loads((DATA / "classifier.pickle").read_bytes()), expected["texts"]
    for estimator in (kept, pickle.loads(pickle.dumps(kept))):
        assert type(estimator) is workbench.TextClassifier
        assert estimator.get_params()["C"] == 0.5
        assert estimator.predict(texts).tolist() == expected["labels"]
        np.testing.assert_allclose(estimator.decision_function(texts), expected["scores"], atol=1e-5)
        np.testing.assert_allclose(estimator.predict_proba(texts), expected["probabilities"], atol=1e-5)
