"""What the operating system says about a game's processes."""


def is_suspended(pid: int) -> bool:
    return _status(pid) in ("stopped", "tracing-stop")


def has_ended(pid: int) -> bool:
    return _status(pid) in ("zombie", "dead")


def descendants(pid: int) -> set[int]:
    import psutil

    try:
        return {child.pid for child in psutil.Process(pid).children(recursive=True)}
    except psutil.NoSuchProcess:
        return set()


def _status(pid: int) -> str:
    import psutil

    try:
        return psutil.Process(pid).status()
    except psutil.NoSuchProcess:
        return "dead"
    except psutil.AccessDenied:
        return "unknown"
