"""Find the system programs that some tests drive."""

import shutil


def find_program(name):
    """Its full path, or None. Debian keeps games in /usr/games, which is not on root's PATH."""
    return shutil.which(name) or shutil.which(name, path="/usr/games")
