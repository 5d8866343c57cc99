"""Runs one peer in the peer's own environment, so it imports nothing of Playproof's.

A request is a line of JSON, the sizes of its images, followed by their RGB bytes. The reply is a line of
JSON. Only the peer's own call is timed.
"""

import json
import logging
import os
import sys
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

import cv2
import numpy as np


def rapidocr() -> Callable[..., Any]:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    engine = import_module("rapidocr_onnxruntime").RapidOCR()

    def read(frame: Any) -> Any:
        lines = engine(frame)[0] or []
        return [(text, np.mean(corners, axis=0).tolist()) for corners, text, _ in lines]

    return read


def airtest() -> Callable[..., Any]:
    template_class = import_module("airtest.core.cv").Template
    logging.getLogger("airtest").setLevel(logging.ERROR)

    def match(frame: Any, pattern: Any) -> Any:
        template = template_class("template.png")
        template._imread = lambda: pattern  # Or it would decode the file within the timed call.
        try:
            point = template.match_in(frame)
        except cv2.error:  # Airtest lets these through, and one odd picture is no reason to end the run.
            return None
        return point and [float(each) for each in point]

    return match


def main(name: str) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever the peer prints stays out of the replies.
    search = {"rapidocr_onnxruntime": rapidocr, "airtest": airtest}[name]()
    print("null", file=replies, flush=True)
    while request := sys.stdin.buffer.readline():
        images = []
        for width, height in json.loads(request):
            rgb = np.frombuffer(sys.stdin.buffer.read(width * height * 3), np.uint8).reshape(height, width, 3)
            images.append(rgb[:, :, ::-1].copy())  # Both peers take OpenCV's order of channels.
        start = time.perf_counter()
        answer = search(*images)
        print(json.dumps([answer, (time.perf_counter() - start) * 1000]), file=replies, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
