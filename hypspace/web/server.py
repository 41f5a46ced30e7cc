"""The server. It listens on the loopback address alone, and no request can name a file."""

import asyncio
import os
import socket
import threading
import webbrowser
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from hypspace.errors import Advice, InputError
from hypspace.web.page import Page, asset
from hypspace.web.state import ADDRESS_LETTERS

# Open connections to the page.
CONNECTIONS = 64

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
# A request may wait for this many views' time, its own included.
_PATIENCE = 4


def serve(page: Page, port: int, *, browser: bool, announce: Callable[[str], None]) -> None:
    """Serve a page until Ctrl-C."""
    with listen(port) as listener, suppress(KeyboardInterrupt):
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        announce(f"The page is at {address} (Ctrl-C stops it)\n")
        if browser:
            # Some browsers are waited for until they close.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        build_server(page).run([listener])


def build_server(page: Page) -> uvicorn.Server:
    """A quiet server of one page, its styles and its script, to be `run` on a socket."""
    # One view at a time, since the library's solvers and caches are not made to be shared by threads.
    worker = ThreadPoolExecutor(1)

    async def view(request: Request) -> Response:
        query = request.scope["query_string"].decode("latin-1")
        work = asyncio.wrap_future(worker.submit(page.render, query))
        try:
            status, html = await asyncio.wait_for(work, _PATIENCE * max(page.seconds, 1))
        except TimeoutError:
            return PlainTextResponse("The server is busy; try again in a moment.", 503, _HEADERS)
        return HTMLResponse(html, status, _HEADERS)

    assets = [
        Route(f"/{name}", Response(asset(name), headers=_HEADERS, media_type=kind), methods=["GET"])
        for name, kind in (("page.css", "text/css"), ("page.js", "text/javascript"))
    ]
    # Another site could point its own name at this address, and read the page through the user's browser.
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"], www_redirect=False)
    config = uvicorn.Config(
        Starlette(routes=[Route("/", view), *assets], middleware=[hosts]),
        http="h11",
        ws="none",
        lifespan="off",
        log_level="warning",
        limit_concurrency=CONNECTIONS,
        # An address past the limit is let in, so that the page can say so.
        h11_max_incomplete_event_size=8 * ADDRESS_LETTERS,
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


def listen(port: int) -> socket.socket:
    """A socket on the loopback address. Port 0 stands for any that is free."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        another = Advice("give another with {}, or 0 for any", port=...)
        raise InputError(f"cannot use port {port}: {reason}", another) from None
