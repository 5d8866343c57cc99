"""The bridge's framing, written apart from the product's so that it can break the rules."""

import json
import socket
import struct
from contextlib import suppress

PATIENCE = 60


def framed(header, body=b""):
    data = header if isinstance(header, bytes) else json.dumps(header).encode()
    return struct.pack(">II", len(data), len(body)) + data + body


def headers(connection):
    """Of each message, until the other side hangs up."""
    with suppress(ConnectionError), connection.makefile("rb") as stream:
        while lengths := stream.read(8):
            header, _body = (stream.read(length) for length in struct.unpack(">II", lengths))
            yield json.loads(header)


def answers(port, data):
    """All that a bridge says to one who sends this and no more."""
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as connection:
        with suppress(OSError):  # It need not hear us out.
            connection.sendall(data)
            connection.shutdown(socket.SHUT_WR)
        return list(headers(connection))
