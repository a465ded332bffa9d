"""A preview of the site on this machine, which follows changes to the config, the data and the templates."""

import contextlib
import html
import mimetypes
import os
import posixpath
import socketserver
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from reportgen.config import Config, load
from reportgen.errors import OutputError, ReportgenError
from reportgen.facts import check_outcomes
from reportgen.pipeline.build import build
from reportgen.pipeline.inputs import local_inputs
from reportgen.pipeline.runner import Runner
from reportgen.publish import mkdocs_yaml, own_site
from reportgen.publish.replacing import read_files

HOST = "127.0.0.1"
VERSION_PATH = "/.reportgen/version"
_POLL_SECONDS = 0.3

_RELOAD = """<script>
setInterval(async () => {
  const answer = await fetch("%s").catch(() => null);
  if (answer?.ok && (await answer.text()) !== "%s") location.reload();
}, 500);
</script>"""
_NOTICE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark">
<title>{title}</title><link rel="icon" href="data:,">
<body style="font: 1rem/1.5 system-ui; max-width: 50rem; margin: 3rem auto; padding: 0 1rem">
<h1>{title}</h1><pre style="white-space: pre-wrap">{text}</pre><p>This page reloads by itself.</p>
"""


def serve(config_file: Path, port: int, say: Callable[[str], None]) -> None:
    """Serve until interrupted. Port 0 takes any free port."""
    try:
        server = _Server((HOST, port), _Handler)
    except (OSError, OverflowError) as error:
        raise OutputError(f"Port {port} cannot be used: {error}. Choose another with --port.") from error
    with server, contextlib.suppress(KeyboardInterrupt):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            say(f"Serving http://{HOST}:{server.server_address[1]}/ until you press Ctrl-C.")
            for _ in _changes(config_file):
                server.state, news = _rebuilt(config_file)
                say(news)  # only now, so that a reader who acts on it gets the new site
        finally:
            server.shutdown()


@dataclass(frozen=True)
class _State:
    """The files of a site, or a `notice` that stands in for each of its pages."""

    files: Mapping[str, bytes] = field(default_factory=dict)
    notice: bytes | None = None
    version: str = field(default_factory=lambda: str(time.time_ns()))


def _notice(title: str, text: str) -> bytes:
    return _NOTICE.format(title=title, text=html.escape(text)).encode(errors="replace")


def _rebuilt(config_file: Path) -> tuple[_State, str]:
    """What to serve, and what to tell the terminal."""
    notices: list[str] = []
    try:
        with tempfile.TemporaryDirectory(prefix="reportgen-") as out, Runner() as runner:
            results = build(load(config_file), Path(out), ["site"], runner, tell=notices.append)
            files = read_files(Path(out, "site"))
    except Exception as error:  # no half-finished edit may end the server
        text = str(error) if isinstance(error, ReportgenError) else f"{type(error).__name__}: {error}"
        title = "The site cannot be built"
        return _State(notice=_notice(title, text)), f"{text}\n{title}. Waiting for a change."
    failed = check_outcomes(results).count(False)
    news = "Built the site." + (f" Checks that fail: {failed}." if failed else "")
    return _State(files), "\n".join([news, *notices])


def _changes(config_file: Path) -> Iterator[None]:
    """Yields at once, and then after each change, as soon as the files have stopped changing."""
    built: list[object] | None = None
    before = _stamps(config_file)
    while True:
        if (now := _stamps(config_file)) == before != built:
            built = now
            yield
        else:
            time.sleep(_POLL_SECONDS)
        before = now


def _stamps(config_file: Path) -> list[object]:
    """What changes when a source of the site does. An error counts too, so that mending it is a change."""
    stamps: list[object] = [*_file_stamps(config_file)]
    try:
        stamps += _source_stamps(load(config_file))
    except Exception as error:
        stamps.append(str(error))
    return stamps


def _source_stamps(config: Config) -> Iterator[object]:
    # Asking a remote store several times a second would be slow, and can cost money.
    for file in local_inputs(config):
        yield from _file_stamps(file)
    for name in filter(None, [config.templates, config.archive]):
        yield from _file_stamps(config.folder / name)
    if config.site and config.site.mkdocs:
        file = config.folder / config.site.mkdocs
        settings = mkdocs_yaml.read(file)
        yield mkdocs_yaml.dump(settings)
        for folder in own_site.source_folders(file, settings).values():
            yield from _file_stamps(folder)


def _file_stamps(path: Path) -> Iterator[object]:
    """Hidden files are left out: editors and the cache write them."""
    with contextlib.suppress(OSError):
        if path.is_dir():
            yield os.fspath(path)
            for child in sorted(path.glob("[!.]*")):
                yield from _file_stamps(child)
        else:
            status = path.stat()
            yield path, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 64
    state = _State(notice=_notice("Building the site", ""))


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        state, path = self.server.state, unquote(urlsplit(self.path).path)
        name = (path + "index.html" if path.endswith("/") else path).lstrip("/")
        kind = mimetypes.guess_type(posixpath.basename(name))[0] or "application/octet-stream"
        # A page from elsewhere could reach this server by pointing a name of its own at this machine.
        if self.headers.get("Host", "").partition(":")[0] not in (HOST, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN, f"Open this site as {HOST} or localhost")
        elif path == VERSION_PATH:
            self._answer(HTTPStatus.OK, "text/plain", state.version.encode())
        elif f"{name}/index.html" in state.files:
            self._answer(HTTPStatus.FOUND, "text/plain", b"", Location=quote(f"/{name}/"))
        elif name in state.files and kind != "text/html":
            self._answer(HTTPStatus.OK, kind, state.files[name])
        else:
            missing = HTTPStatus.SERVICE_UNAVAILABLE if state.notice else HTTPStatus.NOT_FOUND
            page = state.notice or state.files.get(name) or _notice("The site has no such page", path)
            script = (_RELOAD % (VERSION_PATH, state.version)).encode()
            self._answer(HTTPStatus.OK if name in state.files else missing, "text/html", page + script)

    def _answer(self, status: HTTPStatus, kind: str, body: bytes, **headers: str) -> None:
        self.send_response(status)
        headers |= {"Content-Type": kind, "Content-Length": str(len(body)), "Cache-Control": "no-store"}
        for header, value in headers.items():
            self.send_header(header, value)
        with contextlib.suppress(ConnectionError):  # the reader has moved on
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not news."""
