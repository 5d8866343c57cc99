"""From the text after `launch:` to a program and its arguments, without a shell."""

import os
import shlex
import shutil
from pathlib import Path

from playproof.graphs.errors import PlayproofError

# Debian keeps games here, and leaves these folders off the PATH of root, cron and containers.
_GAME_FOLDERS = ("/usr/local/games", "/usr/games") if os.name == "posix" else ()


def parse_command(command: str, cwd: Path, search_path: str) -> list[str]:
    """The arguments, with the program as an absolute path."""
    program, *arguments = [command] if _is_file(cwd / command) else _split(command)
    return [_find(program, cwd, search_path), *arguments]


def _split(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt":  # Backslashes and apostrophes are parts of paths there.
        lexer.escape, lexer.quotes = "", '"'
    try:
        words = list(lexer)
    except ValueError as problem:
        raise PlayproofError(f"Cannot split the command {command!r}: {problem}. Check its quotes.") from None
    if not words or not words[0]:
        raise PlayproofError("Give a command, as in `launch:supertux2 --window`.")
    return words


def _find(program: str, cwd: Path, search_path: str) -> str:
    if Path(program).name != program:
        folders = [(path := cwd / os.path.expanduser(program)).parent]  # noqa: PTH111 (never raises)
        program = path.name
    else:
        folders = [
            *(Path(folder) for folder in search_path.split(os.pathsep) if folder),
            *map(Path, _GAME_FOLDERS),
            cwd,
        ]
    for folder in folders:
        if found := shutil.which(str(folder / program)):
            return str(Path(found).absolute())
    if plain := next((folder / program for folder in folders if _is_file(folder / program)), None):
        raise PlayproofError(f"{plain} is not executable. Make it so (chmod +x), or name its interpreter.")
    tried = ", ".join(dict.fromkeys(map(str, folders)))
    raise PlayproofError(f"There is no program {program!r} in {tried}. Install it, or give its full path.")


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises if a long command is too long a name)
