"""What every request passes: it comes from this machine's user, not from a page that they visit."""

from hmac import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from playproof.agent_tools.serve.calls import LARGEST_BODY, TOO_LARGE
from playproof.agent_tools.serve.directory import HOST

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "x-frame-options": "DENY",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-resource-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cache-control": "no-store",
}


def refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": {"message": message.encode(errors="replace").decode()}}, status)


class Guard:
    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app = app
        self._hosts = {f"{HOST}:{port}", f"localhost:{port}"}
        self._authorization = f"Bearer {token}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refuse(scope) or self._app)(scope, receive, send_with_headers)

    def _refuse(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if host not in self._hosts:  # A foreign name that resolves to this machine.
            return refusal(403, f"This session answers only at {HOST} and localhost.")
        if any(origin != f"http://{host}" for origin in headers.getlist("origin")):
            return refusal(403, "This session answers only its own page.")
        given = headers.get("authorization", "").encode("latin-1")
        if not (_is_page(scope) or compare_digest(given, self._authorization)):
            return refusal(401, "The token is missing or wrong. Open the link that `playproof panel` prints.")
        if "transfer-encoding" in headers:
            return refusal(411, "A request needs a Content-Length.")
        if int(headers.get("content-length", 0)) > LARGEST_BODY:
            return refusal(413, TOO_LARGE)
        return None


def _is_page(scope: Scope) -> bool:
    """The page's own files hold no data."""
    return scope["method"] in ("GET", "HEAD") and (
        scope["path"] == "/" or scope["path"].startswith("/static/")
    )
