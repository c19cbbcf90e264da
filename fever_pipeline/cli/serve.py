"""`fever serve`."""

import logging
from dataclasses import replace
from typing import Annotated

from typer import Option

from fever_pipeline.cli.options import PipelineFlags
from fever_pipeline.core.errors import FeverError


def serve(
    *,
    host: Annotated[
        str, Option(help="There is no log-in: think before you open it to others.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    max_queue: Annotated[
        int, Option(min=1, help="Claims that may wait before requests are refused.")
    ] = 400,
    flags: PipelineFlags,
) -> None:
    """Serve a web page and a JSON API."""
    import socket

    try:
        import uvicorn

        from fever_pipeline.server.app import create_app
    except ImportError as error:
        raise FeverError(
            'The server is not installed. In the checkout, run `pip install ".[serve]"`.'
        ) from error

    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise FeverError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --port or --host."
        ) from error
    # A request's own sources are never kept.
    app = create_app(replace(flags, cache_contexts=False).chain(), host, max_queue)
    address = f"[{host}]" if ":" in host else host
    logging.getLogger(__name__).info("Serving on http://%s:%d", address, listener.getsockname()[1])
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
