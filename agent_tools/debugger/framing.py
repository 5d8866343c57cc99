"""The Debug Adapter Protocol's wire format: headers, a blank line, then that many bytes of JSON."""

import json
from collections.abc import Mapping
from typing import IO, Any

MAX_MESSAGE_BYTES = 64 * 1024 * 1024
MAX_HEADER_BYTES = 8 * 1024
MAX_DEPTH = 64


class FramingError(Exception):
    """The bytes are not a protocol message. Nothing after them can be trusted either."""


def read_message(stream: IO[bytes]) -> dict[str, Any] | None:
    """The next message, or None if the stream ended between two messages."""
    length = _read_length(stream)
    if length is None:
        return None
    body = bytearray()
    while len(body) < length:  # An unbuffered stream may return less than was asked for.
        if not (chunk := stream.read(length - len(body))):
            raise FramingError(f"the stream ended {len(body)} bytes into a message of {length}")
        body += chunk
    try:
        message = json.loads(body.decode("utf-8", "replace"))
    except (ValueError, RecursionError) as error:
        raise FramingError(f"a message is not JSON: {bytes(body[:80])!r}") from error
    if not isinstance(message, dict):
        raise FramingError(f"a message is not a JSON object: {bytes(body[:80])!r}")
    if _is_too_deep(message):
        raise FramingError(f"a message is nested over {MAX_DEPTH} deep")
    return message


def write_message(stream: IO[bytes], message: Mapping[str, Any]) -> None:
    """Write and flush one message to a buffered stream. Threads that share a stream need a lock."""
    body = json.dumps(message, separators=(",", ":")).encode("ascii")
    if len(body) > MAX_MESSAGE_BYTES:
        raise FramingError(f"a message of {len(body)} bytes is over the limit of {MAX_MESSAGE_BYTES}")
    stream.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    stream.flush()


def _is_too_deep(message: dict[str, Any]) -> bool:
    """Python can parse a depth that it then cannot print or send back."""
    level: list[Any] = [message]
    for _ in range(MAX_DEPTH):
        items = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
        if not (level := [item for item in items if isinstance(item, (dict, list))]):
            return False
    return True


def _read_length(stream: IO[bytes]) -> int | None:
    """Read the headers. Other lines are passed over, because some adapters print a banner among them."""
    length = None
    seen = b""
    while line := stream.readline(MAX_HEADER_BYTES):
        seen += line
        if len(seen) >= MAX_HEADER_BYTES:
            raise FramingError(f"no message follows {seen[:80]!r}")
        name, _, value = line.strip().partition(b":")
        if name.lower() == b"content-length":
            length = _parse_length(value.strip())
        elif not name and length is not None:
            return length
    if seen.strip():
        raise FramingError(f"the stream ended after {seen[:200]!r}")
    return None


def _parse_length(value: bytes) -> int:
    if not value.isdigit() or len(value) > 20:
        raise FramingError(f"Content-Length is not a number of bytes: {value[:80]!r}")
    if int(value) > MAX_MESSAGE_BYTES:
        raise FramingError(f"a message of {int(value)} bytes is over the limit of {MAX_MESSAGE_BYTES}")
    return int(value)
