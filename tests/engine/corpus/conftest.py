import pytest

from workbench.engine.corpus.reading import ReadOptions, read_corpus


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def read(write):
    def read(name, content, *, labelled=True, like=None, **options):
        return read_corpus([write(name, content)], ReadOptions(**options), labelled=labelled, like=like)

    return read
