"""The programs that run.cmd calls, which Windows has and Wine 8 lacks. Running this file installs them."""

import hashlib
import os
import re
import shutil
import sys
import urllib.request
from pathlib import Path


def curl() -> None:
    try:
        urllib.request.urlretrieve(sys.argv[-1], sys.argv[sys.argv.index("--output") + 1])
    except OSError as error:
        sys.exit(f"curl: {error}")


def certutil() -> None:
    _, path, algorithm = sys.argv[1:]
    digest = hashlib.new(algorithm, Path(path).read_bytes()).hexdigest()
    print(f"{algorithm} hash of {path}:\n{digest}\nCertUtil: -hashfile command completed successfully.")


def findstr() -> int:
    pattern, path = sys.argv[1:]
    # The real one takes a pattern that starts with a slash for an option.
    assert not pattern.startswith("/")
    found = [line for line in Path(path).read_text("utf-8").splitlines() if re.search(pattern, line)]
    print(*found, sep="\n")
    return not found


if __name__ == "__main__":
    import ensurepip

    sys.path += map(str, Path(ensurepip.__file__).parent.glob("_bundled/pip-*.whl"))
    from pip._vendor.distlib.scripts import ScriptMaker

    system = Path(os.environ["SYSTEMROOT"], "system32")
    maker = ScriptMaker(None, str(system))
    maker.clobber, maker.variants = True, {""}
    shutil.copy(__file__, Path(sys.prefix, "Lib"))
    maker.make_multiple([f"{name} = stand_ins:{name}" for name in ("curl", "certutil", "findstr")])
