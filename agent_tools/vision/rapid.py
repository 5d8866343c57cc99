"""RapidOCR on the models in its wheel, set up for game screens. Importing this is slow."""

import math
import os
import unicodedata
from pathlib import Path

import numpy as np
import rapidocr
from omegaconf import flag_override
from PIL import Image
from rapidocr.utils.output import RapidOCROutput

from playproof.agent_tools.vision.ocr import Line
from playproof.graphs.errors import PlayproofError

_LONG_SIDE = 1280
_GRID = 32
"""The detector stretches any image whose sides are no multiple of this."""


class RapidEngine:
    def __init__(self) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Read when onnxruntime is imported.
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        self._ocr = rapidocr.RapidOCR(
            params={
                "Global.log_level": "critical",
                "Global.use_cls": False,  # Games do not show text upside down.
                "Global.use_preprocess_img": False,
                "Global.use_vertical_padding": False,
                "Det.limit_type": "max",  # The default enlarges a small crop until it outweighs a frame.
                "Det.limit_side_len": _LONG_SIDE,
                "Rec.rec_img_shape": [3, 48, 32],  # With batches of one, no line is padded.
                "Rec.rec_batch_num": 1,
            }
        )
        for config, task in ((self._ocr.cfg.Det, "det"), (self._ocr.cfg.Rec, "rec")):
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 2
            # A thread that spins while it waits takes the core from the game, and from its partner.
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            with flag_override(config, "allow_objects", True):
                config.session = onnxruntime.InferenceSession(
                    _bundled_model(task), options, providers=["CPUExecutionProvider"]
                )
        self._ocr.recognize_txt([np.zeros((48, 48, 3), np.uint8)])  # Loads the recogniser.
        characters = self._ocr.text_rec.postprocess_op.character  # type: ignore[attr-defined]
        self.alphabet = frozenset(unicodedata.normalize("NFKC", "".join(characters)))

    def read(self, image: Image.Image) -> list[Line]:
        pixels = np.asarray(image)[:, :, ::-1]
        # Lines are found in a copy no longer than _LONG_SIDE, but read at full size.
        grid = _GRID * math.ceil(max(image.size) / _LONG_SIDE)
        padding = (0, -image.height % grid), (0, -image.width % grid), (0, 0)
        result = self._ocr(np.pad(pixels, padding, mode="edge"))
        if not isinstance(result, RapidOCROutput):
            raise PlayproofError("OCR found text but could not read it.")
        if result.boxes is None or result.txts is None or result.scores is None:
            return []
        lines = []
        for corners, text, score in zip(result.boxes, result.txts, result.scores, strict=True):
            left, top = corners.min(axis=0).tolist()
            right, bottom = np.minimum(corners.max(axis=0), image.size).tolist()
            if left < right and top < bottom:
                lines.append(Line(text.strip(), (left, top, right, bottom), round(float(score), 3)))
        return lines


def _bundled_model(task: str) -> str:
    """RapidOCR downloads any model that it is not given a path to."""
    folder = Path(rapidocr.__file__).with_name("models")
    if found := sorted(folder.glob(f"PP-OCR*_{task}_*.onnx")):
        return str(found[-1])
    raise PlayproofError(
        f"The OCR models are missing from {folder}. Run: pip install --force-reinstall rapidocr"
    )
