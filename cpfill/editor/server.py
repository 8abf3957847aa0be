"""The editor's HTTP server: its socket and request handlers."""

import asyncio
import os
import secrets
import socket
import sys
import zlib
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Mount, Route

from cpfill.construct.output.files import to_bytes
from cpfill.construct.output.rendering import RenderOptions
from cpfill.editor import schema
from cpfill.editor.document import EditorSettings, get_confirmed_losses
from cpfill.editor.middleware import AccessMiddleware
from cpfill.editor.notices import format_error
from cpfill.editor.recovery import Snapshot, ensure_state_directory
from cpfill.editor.schema import ConfirmationRequiredError, DocumentRequest
from cpfill.editor.views import build_thumbnail_view
from cpfill.editor.vocabulary import VocabularyHandlers
from cpfill.editor.workspace import Workspace
from cpfill.errors import InputError
from cpfill.formats.output_files import check_writable
from cpfill.formats.source import Dialect
from cpfill.formats.web import SHARED_DIRECTORY
from cpfill.formats.wordlists.builtin import builtin_words
from cpfill.puzzle.words import WordList

STATIC_DIRECTORY = Path(__file__).with_name("page")  # served together with SHARED_DIRECTORY
# `mimetypes` reads the Windows registry, which may map .js to text/plain.
MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
PORTS = range(20_000, 30_000)
FILE_POLL_INTERVAL = 1  # seconds between checks of the file, while a tab is open
THREAD_SWITCH_INTERVAL = 0.001  # seconds before a search thread yields the GIL to the server
# File name suffix and `to_bytes` options, by download type.
DOWNLOAD_FORMATS: dict[str, tuple[str, RenderOptions]] = {
    "ipuz": (".ipuz", {}),
    "puz": (".puz", {}),
    "puzzle": (".pdf", {"show": "puzzle"}),
    "answer": ("-answer.pdf", {"show": "answer"}),
    "submission": ("-submission.pdf", {"layout": "submission"}),
    "html": (".html", {}),
}


class Editor:
    """The editor's server. The constructor opens the socket, and `run` serves requests.

    The browser client can open and save other files only in the current directory.

    Args:
        path: The file to edit, which need not exist. None starts an untitled puzzle.
        words: The word list. None selects the built-in list.
        dialect: How puzzle files are decoded.
        protected: Paths that the editor must never overwrite.
        arguments: The options of `cpfill edit` to include in `restart_command`.

    Raises:
        InputError: `path` cannot be read or created, or the state directory is not writable.
        TypeError: `words` is not a WordList.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        words: WordList | None = None,
        *,
        dialect: Dialect | None = None,
        protected: Iterable[str] = (),
        arguments: Iterable[str] = (),
    ) -> None:
        if not isinstance(words, WordList | None):
            raise TypeError(f"`words` must be a WordList, got {type(words).__name__}")
        directory = Path.cwd().resolve()
        file = None if path is None else Path(os.path.realpath(path))
        word_list = builtin_words() if words is None else words
        if os.sep in word_list.name:  # the page's messages have no room for paths
            word_list = replace(word_list, name="the word list")
        settings = EditorSettings(directory, word_list, dialect or Dialect(), tuple(protected))
        if file and not file.is_file():
            check_writable(file, False)
        self._workspace = Workspace(file, settings, tuple(arguments))
        snapshot = self._workspace.document.snapshot_file.loaded_snapshot
        self._socket = _create_server_socket(snapshot, file or directory)
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(24)
        self._workspace.port = port
        self.address = f"http://127.0.0.1:{port}/{token}/"
        app = Starlette(
            routes=[Mount(f"/{token}", routes=_RequestHandlers(self._workspace).build_routes())],
            exception_handlers=dict.fromkeys(
                (InputError, ConfirmationRequiredError, msgspec.DecodeError, OSError), _handle_error
            ),
        )
        config = uvicorn.Config(
            AccessMiddleware(app, port, token),
            http="h11",
            ws="none",
            lifespan="off",
            proxy_headers=False,
            log_level="error",
            timeout_graceful_shutdown=5,
        )
        self._server = _Server(config, self._workspace)

    @property
    def path(self) -> Path | None:
        """The open file, or None for an untitled puzzle."""
        return self._workspace.document.path

    @property
    def unsaved(self) -> bool:
        """Whether the open puzzle has unsaved changes."""
        return self._workspace.document.has_unsaved_changes

    @property
    def restart_command(self) -> str:
        """The shell command that reopens the open puzzle."""
        return self._workspace.restart_command

    def run(self) -> None:
        """Serve requests until Ctrl-C, SIGTERM or `stop`."""
        interval = sys.getswitchinterval()
        sys.setswitchinterval(THREAD_SWITCH_INTERVAL)
        try:
            with self._socket, suppress(KeyboardInterrupt):
                self._server.run([self._socket])
        finally:
            sys.setswitchinterval(interval)
            self._workspace.document.close()

    def stop(self) -> None:
        """Make `run` return. This is thread-safe."""
        self._server.should_exit = True


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, workspace: Workspace) -> None:
        super().__init__(config)
        self._workspace = workspace

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Cancel searches and long polls first, because Uvicorn waits for open requests."""
        self._workspace.close()
        await super().shutdown(sockets)


def _create_server_socket(snapshot: Snapshot | None, path: Path) -> socket.socket:
    """Listen on the port of `snapshot`, else on the user's default port, else on any port.

    The browser stores undelivered edits by port. Release 0.2.0 derived its port from `path`.
    """
    ports = [snapshot.port or _derive_port(path)] if snapshot else []
    for port in (*ports, _derive_port(ensure_state_directory())):
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", port))
    return socket.create_server(("127.0.0.1", 0))


def _derive_port(path: Path) -> int:
    return PORTS[zlib.crc32(os.fsencode(path)) % len(PORTS)]


def _encode_json(value: object) -> bytes:
    return msgspec.json.encode(value, enc_hook=str.__str__)


def _create_json_response(value: object, status: int = 200) -> Response:
    return Response(_encode_json(value), status, media_type="application/json")


async def _handle_error(_: Request, error: Exception) -> Response:
    if isinstance(error, ConfirmationRequiredError):
        return _create_json_response(
            {"message": str(error), "confirmationType": error.confirmation_type}, 409
        )
    return _create_json_response({"message": format_error(error)}, 400)


class _RequestHandlers:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        files = [*STATIC_DIRECTORY.iterdir(), *SHARED_DIRECTORY.iterdir()]
        self._files = {file.name: file for file in files if file.suffix in MEDIA_TYPES}

    def build_routes(self) -> list[Route]:
        workspace = self._workspace
        post_handlers = {
            "edits": self.post_edits,
            "analysis": self.post_analysis,
            "download": self.post_download,
            "install": self.post_install,
            "score": self._create_handler(schema.ScoreRequest, workspace.score_word),
            "job": self._create_handler(schema.JobRequest, workspace.start_job),
            "stop": self._create_handler(DocumentRequest, lambda _: workspace.jobs.stop_job()),
            "start": self._create_handler(schema.OpenRequest, workspace.open_document),
            "unsaved": self._create_handler(
                DocumentRequest, lambda _: workspace.refresh_unsaved_puzzles()
            ),
            "discard": self._create_handler(
                schema.DiscardRequest, workspace.discard_unsaved_puzzle
            ),
            "save": self._create_handler(schema.SaveRequest, workspace.save_document),
        }
        return [
            *(
                Route(f"/api/{name}", handler, methods=["POST"])
                for name, handler in post_handlers.items()
            ),
            *VocabularyHandlers(workspace.settings.dialect).build_routes(),
            Route("/api/view", self.get_view),
            Route("/api/templates", self.get_templates),
            Route("/", self.get_static_file),
            Route("/{name}", self.get_static_file),
        ]

    async def get_static_file(self, request: Request) -> Response:
        if file := self._files.get(request.path_params.get("name", "index.html")):
            return Response(file.read_bytes(), media_type=MEDIA_TYPES[file.suffix])
        return _create_json_response({"message": "There is no such page."}, 404)

    async def get_view(self, request: Request) -> Response:
        """Long-poll: respond with the view once its serial number differs from `after`."""
        workspace = self._workspace
        while str(workspace.serial) == request.query_params.get("after"):
            if workspace.closed or await request.is_disconnected():
                break
            await workspace.wait_for_change(FILE_POLL_INTERVAL)
        return _create_json_response(workspace.build_view())

    async def get_templates(self, _: Request) -> Response:
        return _create_json_response(
            [build_thumbnail_view(*template) for template in self._workspace.templates.items()]
        )

    async def post_edits(self, request: Request) -> Response:
        batch = msgspec.json.decode(await request.body(), type=schema.EditBatch)
        notices = self._workspace.apply_edits(batch)
        return _create_json_response({"notices": notices, "view": self._workspace.build_view()})

    async def post_analysis(self, request: Request) -> Response:
        body = msgspec.json.decode(await request.body(), type=schema.AnalysisRequest)
        lines = (_encode_json(message) + b"\n" for message in self._workspace.start_analysis(body))
        return StreamingResponse(lines, media_type="application/jsonl")

    async def post_download(self, request: Request) -> Response:
        body = await self._parse_request(request, schema.DownloadRequest)
        document, (name_suffix, options) = self._workspace.document, DOWNLOAD_FORMATS[body.format]
        name = (document.path.stem if document.path else "puzzle") + name_suffix
        crossword, suffix = document.manuscript.crossword, Path(name).suffix
        drop = get_confirmed_losses(crossword, suffix, body.confirmed)
        language = self._workspace.settings.dialect.language
        options = options | {"drop": drop, "language": language}
        data = await asyncio.to_thread(to_bytes, crossword, suffix, **options)
        headers = {"File-Name": quote(name, errors="replace")}
        return Response(data, media_type="application/octet-stream", headers=headers)

    async def post_install(self, request: Request) -> Response:
        await self._parse_request(request, DocumentRequest)
        await self._workspace.install_standard_list()
        return _create_json_response(self._workspace.build_view())

    async def _parse_request[A: DocumentRequest](
        self, request: Request, request_type: type[A]
    ) -> A:
        body = msgspec.json.decode(await request.body(), type=request_type)
        self._workspace.check_document_id(body)
        return body

    def _create_handler[A: DocumentRequest](
        self, request_type: type[A], operation: Callable[[A], None]
    ) -> Callable[[Request], Awaitable[Response]]:
        async def handle_request(request: Request) -> Response:
            operation(await self._parse_request(request, request_type))
            return _create_json_response(self._workspace.build_view())

        return handle_request
