"""Questions about processes, any of which may end while it is asked."""

from contextlib import suppress

import psutil


def is_gone(pid):
    """A zombie counts: in a container, nobody may be there to reap it."""
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def children_running(argument):
    """Our living children with this on their command line. An earlier test's may just be ending."""
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            if argument in child.cmdline():
                found.append(child)
    return found
