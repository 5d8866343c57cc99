"""Counts what an agent spends, stops it at its budget, and writes down what it says."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.outputs import LLMResult
from langchain_core.tracers.context import register_configure_hook

from playproof.evals.attempt import Limit, Said
from playproof.evals.scenarios.task import Budget

_LEAST_THOUGHTS = 10
"""However few the steps, an agent may ask its models this often between two of them."""

# A hook, unlike a callback in the config, also reaches a model that a factory makes and calls by itself.
_current: ContextVar["Meter | None"] = ContextVar("playproof_meter", default=None)
register_configure_hook(_current, inheritable=True)


class Stopped(BaseException):
    """Unwinds an agent. It is no `Exception`, which the agent's own retries would swallow."""


class Meter(BaseCallbackHandler):
    raise_error = True
    run_inline = True

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._lock = threading.RLock()
        self._tools: set[UUID] = set()
        self._prepaid = 0
        """Actions that the tool calls under way have been counted for."""
        self._thoughts = 0
        self._over = False
        self._started = time.monotonic()
        self.steps = 0
        self.tokens: int | None = None
        self.stopped_by: Limit | None = None
        self.transcript: list[Said] = []

    def start(self) -> None:
        self._started = time.monotonic()

    @property
    def seconds_left(self) -> float:
        return self._budget.seconds - (time.monotonic() - self._started)

    @contextmanager
    def counting(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    @property
    def spent(self) -> bool:
        """The agent was stopped, and the calls that its budget covered have ended."""
        return bool(self.stopped_by) and not self._tools

    def end(self, limit: Limit | None = None) -> None:
        with self._lock:
            self._over, self.stopped_by = True, self.stopped_by or limit

    def require_time(self) -> None:
        if self._over or self.spent:
            raise Stopped

    def count_action(self) -> None:
        with self._lock:
            self._require_seconds()
            if self._prepaid:
                self._prepaid -= 1
            else:
                self._count_step()

    def on_chat_model_start(self, serialized: Any, messages: list[list[BaseMessage]], **kwargs: Any) -> None:
        self.on_llm_start(serialized, [])
        for last in messages[0][-1:]:
            if isinstance(last, HumanMessage):
                self._say("note", last.text)

    def on_llm_start(self, serialized: Any, prompts: list[str], **kwargs: Any) -> None:
        with self._lock:
            self._require_budget()
            if self._thoughts >= max(self._budget.steps, _LEAST_THOUGHTS):
                self._stop("steps")
            self._thoughts += 1

    def on_llm_end(self, response: LLMResult, **kwargs: Any) -> None:
        with self._lock:
            # The choices of one request each repeat its usage.
            for generation in (choices[0] for choices in response.generations if choices):
                if usage := getattr(getattr(generation, "message", None), "usage_metadata", None):
                    self.tokens = (self.tokens or 0) + usage["total_tokens"]
                self._say("model", generation.text)

    def on_tool_start(
        self,
        serialized: dict[str, Any],
        input_str: str,
        *,
        run_id: UUID,
        parent_run_id: UUID | None = None,
        inputs: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        with self._lock:
            if parent_run_id in self._tools:  # A tool that wraps another is one step.
                return
            self._count_step()
            self._tools.add(run_id)
            self._prepaid += 1
            given = {key: value for key, value in (inputs or {}).items() if key != "playproof_runtime"}
            arguments = input_str if inputs is None else json.dumps(given, ensure_ascii=False, default=str)
            self._say("call", f"{serialized.get('name')} {arguments}")

    def on_tool_end(self, output: Any, *, run_id: UUID, **kwargs: Any) -> None:
        with self._lock:
            if run_id in self._tools:
                self._say("result", text_of(output))
                self._tools.remove(run_id)
                self._prepaid = min(self._prepaid, len(self._tools))

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        self.on_tool_end(f"{type(error).__name__}: {error}", run_id=run_id)

    def _count_step(self) -> None:
        self._require_budget()
        if self.steps >= self._budget.steps:
            self._stop("steps")
        self.steps, self._thoughts = self.steps + 1, 0

    def _require_budget(self) -> None:
        self._require_seconds()
        if self.stopped_by:
            raise Stopped
        if self._budget.tokens and (self.tokens or 0) >= self._budget.tokens:
            self._stop("tokens")

    def _require_seconds(self) -> None:
        """The turn watches the clock too, but may be busy with a verdict."""
        if not self._over and self.seconds_left < 0:
            self.end("seconds")
        if self._over:
            raise Stopped

    def _stop(self, limit: Limit) -> None:
        self.stopped_by = limit
        raise Stopped

    def _say(self, role: Literal["model", "call", "result", "note"], text: str) -> None:
        if text.strip() and not self._over:
            self.transcript.append(Said(role=role, text=str(text)))


def text_of(content: Any) -> str:
    """Of a message, or of what may be its content. Images are left out."""
    if isinstance(content, BaseMessage):
        return str(content.text)
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict) and "type" in content:
        return str(content.get("text", ""))
    return str(content)
