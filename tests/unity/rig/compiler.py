"""One compiler for the life of the process: most of what a run of csc costs is warming up."""

import atexit
import hashlib
import os
import subprocess
import threading
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from unity.rig import toolchain

SOURCE = Path(__file__).with_name("Compiler.cs")
LIBRARIES = [
    "Microsoft.CodeAnalysis",
    "Microsoft.CodeAnalysis.CSharp",
    "System.Collections.Immutable",
    "Facades/netstandard",
]
PATIENCE = 300

_turn = threading.Lock()


def compile_errors(arguments: Iterable[str]) -> list[str]:
    """Compile, given csc's arguments."""
    with _turn:
        process = _compiler()
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()
        try:
            print(*arguments, sep="\t", file=process.stdin, flush=True)
            answer = process.stdout.readline()
            if not answer:
                raise RuntimeError(f"The compiler crashed, or took over {PATIENCE} s. See its error output.")
        except BaseException:  # Its answer, if one came, would be taken for the next one's.
            _compiler.cache_clear()
            _stop(process)
            raise
        finally:
            watchdog.cancel()
    return [error for error in answer.rstrip("\n").split("\t") if error]


@cache
def _compiler() -> subprocess.Popen[str]:
    roslyn = toolchain.mono_prefix() / "lib" / "mono" / "4.5"

    def build(folder: Path) -> None:
        references = [f"-reference:{roslyn / name}.dll" for name in LIBRARIES]
        command = [*toolchain.csc(), "-nologo", f"-out:{folder / 'Compiler.exe'}", *references, SOURCE]
        subprocess.run(command, check=True, timeout=PATIENCE)

    folder = toolchain.cached(
        f"builds/Compiler-{hashlib.sha256(SOURCE.read_bytes()).hexdigest()[:16]}", build
    )
    process = subprocess.Popen(
        [toolchain.mono(), "--gc-params=nursery-size=32m", "-O=-inline", folder / "Compiler.exe"],
        env={**os.environ, "MONO_PATH": str(roslyn)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    atexit.register(_stop, process)
    return process


def _stop(process: subprocess.Popen[str]) -> None:
    with process:
        process.kill()
