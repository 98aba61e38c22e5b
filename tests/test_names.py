import ast
from collections import defaultdict
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "workbench"


def test_each_class_name_is_used_once():
    files = defaultdict(list)
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef):
                files[node.name.lstrip("_")].append(path.relative_to(PACKAGE).as_posix())
    assert len(files) > 100
    assert {name: found for name, found in files.items() if len(found) > 1} == {}
