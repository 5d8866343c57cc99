"""A call from a client: its turn, its progress, its cancellation and its result."""

import asyncio
from base64 import b64encode
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mcp.server import ServerRequestContext
from mcp.types import CallToolRequestParams, CallToolResult, ContentBlock, ImageContent, TextContent

from playproof.agent_tools.serve.mcp.errand import Errand, ProgressWriter
from playproof.agent_tools.serve.mcp.keeper import Keeper
from playproof.agent_tools.serve.mcp.line import Line, Place
from playproof.agent_tools.serve.mcp.offer import Offer, only_reads
from playproof.agent_tools.tools import debugger, eyes
from playproof.agent_tools.tools.replies import Reply, failure, filled
from playproof.agent_tools.tools.tool import GameTool
from playproof.graphs.errors import suggest

_PATIENCE = 2.0
"""Seconds that a read waits for the calls before it: enough for a usual step, whose effect it should see."""
_STATUS_PATIENCE = 0.25
_CONNECT_WITHIN, _STATUS_CONNECTS_WITHIN = 30, 1.5
_THREADS = 32
_LEAST_PROGRESS = 1e-6


class Calls:
    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper
        self._line = Line()
        self._threads = ThreadPoolExecutor(_THREADS, "playproof-mcp")

    async def answer(
        self, context: ServerRequestContext[Any], params: CallToolRequestParams
    ) -> CallToolResult:
        name, arguments = params.name, params.arguments or {}
        place = self._line.join(name)  # Before anything is awaited, or another call could get ahead.
        work: Future[Reply] | None = None
        try:
            overtaken = await self._wait_for_turn(place, arguments)
            offer = await self._offer_with(name)
            if offer.traffic is None or (tool := offer.tools.get(name)) is None:
                return _result(self._refusal(offer, name))
            reads = only_reads(tool, arguments)
            errand = Errand(offer.traffic, tool, arguments, reads=reads)
            place.started.set()
            work = self._threads.submit(errand.run, _progress_writer(context) if tool.call.lasting else None)
            try:
                reply = await asyncio.wrap_future(work)
            except asyncio.CancelledError:
                errand.cancel(work)
                if reads and tool.call is not debugger.WaitHit:
                    work = None  # The next call need not wait for it.
                raise
            return _result(self._with_notes(reply, overtaken))
        finally:
            self._leave_after(work, place)

    async def _wait_for_turn(self, place: Place, arguments: dict[str, Any]) -> list[str]:
        if not place.ahead:
            return []
        tool = self._keeper.offer.tools.get(place.tool)
        if tool and tool.call is eyes.See:  # It changes what the coordinates of a queued click mean.
            await place.wait_until_none_is_queued()
        return await place.wait(tool and _patience(tool, arguments))

    async def _offer_with(self, name: str) -> Offer:
        """A game, or a tool of its own, may have appeared since the keeper last looked."""
        if self._keeper.offer.game is None or name not in self._keeper.offer.tools:
            within = _STATUS_CONNECTS_WITHIN if name == eyes.Status.tool else _CONNECT_WITHIN
            await asyncio.wait([asyncio.wrap_future(self._keeper.look_now())], timeout=within)
        return self._keeper.offer

    def _refusal(self, offer: Offer, name: str) -> Reply:
        if name in offer.tools:
            advice = "Nothing was sent. The server connects as soon as a game appears."
            return failure("not-connected", self._keeper.problem, advice)
        why = "" if offer.game else f" No game is connected: {self._keeper.problem}"
        message = f"There is no tool {name[:100]!r}. {suggest(name[:100], offer.tools)}{why}"
        return failure("unknown-tool", message, "Nothing was sent. List the tools again.")

    def _with_notes(self, reply: Reply, overtaken: list[str]) -> Reply:
        loss, self._keeper.loss = self._keeper.loss, ""
        notes = filled(
            answered_before=overtaken,
            reconnected=loss and f"{loss} This is a new session: set breakpoints and take screenshots anew.",
        )
        return replace(reply, facts=reply.facts | notes) if notes else reply

    def _leave_after(self, work: Future[Reply] | None, place: Place) -> None:
        if work is None or work.done():
            self._line.leave(place)
        else:
            asyncio.wrap_future(work).add_done_callback(lambda _: self._line.leave(place))


def _patience(tool: GameTool, arguments: dict[str, Any]) -> float | None:
    if tool.call is eyes.Status:
        return _STATUS_PATIENCE
    if tool.call is eyes.Wait:  # It is a step, and steps run one at a time.
        return None
    # Pausing is how one finds out why the call ahead hangs.
    return _PATIENCE if only_reads(tool, arguments) or tool.call is debugger.Pause else None


def _progress_writer(context: ServerRequestContext[Any]) -> ProgressWriter | None:
    if (context.meta or {}).get("progress_token") is None:
        return None
    loop, last = asyncio.get_running_loop(), 0.0

    def write(progress: dict[str, Any]) -> None:
        nonlocal last
        last = max(progress["fraction"] or 0, last + _LEAST_PROGRESS)  # The protocol wants it to rise.
        total = None if progress["fraction"] is None else max(last, 1)
        sending = context.session.report_progress(last, total, progress["message"] or None)
        with suppress(TimeoutError):  # Waited for, so that it comes before the result.
            asyncio.run_coroutine_threadsafe(sending, loop).exception(1)

    return write


def _result(reply: Reply) -> CallToolResult:
    content: list[ContentBlock] = [TextContent(text=reply.text)]
    content += [ImageContent(data=b64encode(png).decode(), mime_type="image/png") for png in reply.pngs]
    return CallToolResult(content=content, is_error=reply.failed)
