"""Access control. Other websites and other local users can connect to the server's port."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 2**20
RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # the URL contains the token
    "Cache-Control": "no-store",
}


class AccessMiddleware:
    """ASGI middleware that validates each request's Host, Origin, URL token and size.

    The Host check prevents DNS rebinding. The token is in the path rather than in a cookie, because
    browsers send cookies to every port of a host.
    """

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(RESPONSE_HEADERS)
            await send(message)

        await (self._get_error_response(scope) or self._app)(scope, receive, send_with_headers)

    def _get_error_response(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host")
        token = scope["raw_path"][1:].partition(b"/")[0]
        if host not in self._hosts or headers.get("origin") not in (None, f"http://{host}"):
            status, message = 403, "The Host and Origin headers must match the editor's address."
        elif not secrets.compare_digest(token, self._token):
            status, message = 403, "Open the address that cpfill edit printed."
        elif "transfer-encoding" in headers:
            status, message = 411, "A request must have a Content-Length header."
        elif int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            status, message = 413, f"Request size must be at most {MAX_REQUEST_BYTES:,} bytes."
        else:
            return None
        return JSONResponse({"message": message}, status)
