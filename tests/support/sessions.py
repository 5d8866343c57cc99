"""A shared game whose steps a test can hold, and a plain HTTP client for its session."""

import json
import threading
import time
from contextlib import closing
from http.client import HTTPConnection

from support.toy import Toy

PATIENCE = 60


class Held(Toy):
    """An input arrives, and then takes until `go` is set."""

    def __init__(self):
        super().__init__({"concurrent": True})
        self.arrived, self.go = threading.Event(), threading.Event()

    def send(self, input):
        super().send(input)
        self.arrived.set()
        self.go.wait(PATIENCE)


def connection(session):
    return HTTPConnection(session.address.removeprefix("http://"), timeout=PATIENCE)


def authorized(session):
    return {"Authorization": f"Bearer {session.token}"}


def request(session, path, body=None, headers=None):
    """The response, with its `data`. A body makes it a POST, and a header that is None is left out."""
    headers = {name: value for name, value in (authorized(session) | (headers or {})).items() if value}
    data = json.dumps(body) if isinstance(body, dict) else body
    with closing(connection(session)) as client:
        client.request("GET" if body is None else "POST", path, data, headers)
        response = client.getresponse()
        response.data = response.read()
    return response


def call(session, method, *args, **more):
    return json.loads(request(session, "/api/call", {"method": method, "args": args, **more}).data)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
