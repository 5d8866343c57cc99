"""Installs the last commit as users do, and runs the shipping tests on each install. Exits 1 if one fails.

Run it with `python scripts/dev.py bench installs`. It needs Python 3.11 and 3.13, git and the package index.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "scripts"))

from dev import bootstrap_uv, find_python, program  # noqa: E402

PATIENCE = 1800
# Each source meets each Python and each installer.
INSTALLS = [("wheel", "3.11", "pip"), ("git", "3.13", "pip"), ("wheel", "3.13", "uv"), ("git", "3.11", "uv")]


def run(*command, **options):
    return subprocess.run(command, **{"check": True, "timeout": PATIENCE, "encoding": "utf-8"} | options)


def try_install(environment, installer, source, clone):
    run(*installer, source, cwd=environment)
    tests = [sys.executable, "-m", "pytest", "-q", "tests/install/test_shipping.py"]
    run(*tests, cwd=clone, env=os.environ | {"INSTALLED_IN": str(environment)})

    needs_an_extra = [program("playproof", environment), "mcp-config", "cursor"]
    advice = run(*needs_an_extra, cwd=environment, check=False, capture_output=True).stderr
    run(*installer, re.search(r'pip install "(.+)"', advice)[1], cwd=environment)
    run(*needs_an_extra, cwd=environment, capture_output=True)


def main():
    uv, outcomes = shutil.which("uv") or bootstrap_uv(), {}
    with tempfile.TemporaryDirectory() as scratch:
        clone, environment = Path(scratch, "clone"), Path(scratch, "environment")
        run("git", "clone", "--quiet", ROOT, clone)
        run(uv, "build", "--quiet", clone)  # By way of the sdist, so that too must be whole.
        sources = {"wheel": next(clone.glob("dist/*.whl")), "git": f"git+{clone.as_uri()}"}
        python = program("python", environment)
        installers = {
            "pip": [python, "-m", "pip", "install", "--quiet", "--no-compile"],
            "uv": [uv, "pip", "install", "--quiet", "--python", python],
        }
        for source, version, installer in INSTALLS:
            name = f"{source}, Python {version}, {installer}"
            print(f"==> {name}", flush=True)
            run(find_python(uv, version), "-m", "venv", "--clear", environment)
            try:
                try_install(environment, installers[installer], sources[source], clone)
                outcomes[name] = "works"
            except subprocess.SubprocessError as error:
                outcomes[name] = f"FAILED: {error}"
    for name, outcome in outcomes.items():
        print(f"{name:<24} {outcome}")
    return int(set(outcomes.values()) != {"works"})


if __name__ == "__main__":
    sys.exit(main())
