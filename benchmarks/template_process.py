"""What it costs to run a template file in a process of its own: the figures in docs/speed.md.

python benchmarks/template_process.py CORPUS
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.features.cache import FeatureCache
from workbench.engine.features.templates.files import load_templates
from workbench.engine.features.text.wording import Wording

CODE = "def features(document):\n    return [word[-3:] for word in document.words]\n"


def main(corpus: str) -> None:
    cache, path = FeatureCache(workbench.read(corpus)), Path(tempfile.mkdtemp(), "endings.py")
    for where, here in (("In this process", True), ("In its own process", False)):
        loads, runs = [], []
        for save in range(6):
            path.write_text(f"{CODE}# {where} {save}\n", encoding="utf-8")
            started = time.perf_counter()
            (kind,) = load_templates(path, in_this_process=here)
            loads.append(time.perf_counter() - started)
            cache.blocks(kind(), Wording(), Progress())
            runs.append(time.perf_counter() - started)
        print(
            f"{where}: the first load takes {loads[0]:.2f} s. "
            f"After a later save, loading and finding features take {statistics.median(runs[1:]):.2f} s"
        )


if __name__ == "__main__":
    main(sys.argv[1])
