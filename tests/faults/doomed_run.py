"""`playproof`, killed just before its nth write to a database or a file. The first argument is n."""

import os
import signal
import sqlite3
import sys
from itertools import count

from playproof.cli import main

last, writes, connect = int(sys.argv[1]), count(), sqlite3.connect


def write():
    if next(writes) == last:
        os.kill(os.getpid(), signal.SIGKILL)


def watched_connect(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(lambda statement: statement.startswith(("SELECT", "--")) or write())
    return db


sqlite3.connect = watched_connect
sys.addaudithook(
    lambda event, arguments: event == "os.rename" and ".pyc" not in str(arguments[1]) and write()
)
sys.exit(main(sys.argv[2:]))
