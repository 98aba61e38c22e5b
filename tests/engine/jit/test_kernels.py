import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from workbench.engine.jit import kernels

PRIME_THEN_TRAIN = """
import gc
import numba
import workbench
from workbench.engine.features.priming import prime_counts, prime_strings

def signatures():
    found = (each for each in gc.get_objects() if type(each) is numba.core.registry.CPUDispatcher)
    ours = (each for each in found if ".features." in each.py_func.__module__)
    return {(each.__name__, signature) for each in ours for signature in each.signatures}

prime_strings()
prime_counts()
primed = signatures()
for sample in ("spam", "serve"):
    workbench.evaluate(workbench.read(f"sample:{sample}"))
assert primed and signatures() == primed, signatures() - primed
"""


@pytest.mark.slow
def test_priming_compiles_all_that_the_default_templates_need():
    done = subprocess.run([sys.executable, "-c", PRIME_THEN_TRAIN], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_an_edit_to_code_inside_other_files_kernels_gives_a_new_cache(tmp_path):
    engine = shutil.copytree(
        Path(kernels.__file__).parents[1], tmp_path / "engine", ignore=shutil.ignore_patterns("*.pyc")
    )
    assert kernels.cache_folder(engine) == kernels.cache_folder()
    edited = shutil.copytree(engine / "jit", tmp_path / "edited" / "jit")
    (edited / "simd.py").write_text("", encoding="utf-8")
    assert kernels.cache_folder(edited.parent) != kernels.cache_folder()
