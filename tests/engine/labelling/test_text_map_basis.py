import numpy as np
import pytest

from workbench.engine.labelling.text_map import _orthonormal


@pytest.mark.parametrize("shape", [(300, 20), (1001, 66), (5003, 100)])
def test_a_basis_found_by_stretches_is_numpys_but_for_signs(shape):
    tall = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
    assert np.allclose(np.abs(_orthonormal(tall).T @ np.linalg.qr(tall)[0]), np.eye(shape[1]), atol=1e-4)
