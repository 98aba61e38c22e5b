import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(autouse=True)
def own_user_folders(tmp_path_factory, monkeypatch):
    """Keeps settings, autosaves and logs out of the user's folders. Compiled kernels stay shared."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("config", "data", "log"):
        monkeypatch.setenv(f"WORKBENCH_{kind.upper()}_DIR", str(home / kind))


@pytest.fixture(scope="session")
def corpora():
    if not (SHARED / "corpora").is_dir():
        pytest.skip("the real corpora are not in ../shared/corpora")
    return SHARED / "corpora"
