import sys

collect_ignore = ["test_disk.py", "test_rig.py", "test_runner.py"] if sys.platform == "win32" else []
"""They send POSIX signals, and limit the size of files."""
