"""Serve the pages on which written answers are marked, to whoever has their secret address."""

import json
import secrets
import signal
import webbrowser
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock

from .marking_pages import Pages
from .records import Records
from .results import write_results
from .settings import CourseError
from .standing import Standing


def mark(records: Records, ip: str = "127.0.0.1", port: int = 0, browser: bool = True) -> str:
    """Serve the marking pages until Ctrl-C, then rewrite the results and return the report."""
    if not records.exist():
        raise CourseError("there is nothing to mark yet; first run: make grade SUBMISSIONS=folder")
    with records.locked():
        standing, busy = Standing(records.runs()), Lock()
        pages, secret = Pages(records, standing), secrets.token_urlsafe()

        class Handler(BaseHTTPRequestHandler):
            def respond(self) -> None:
                given, _, page = self.path[1:].partition("/")
                try:
                    if not secrets.compare_digest(given.encode(), secret.encode()):
                        raise LookupError
                    body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                    with busy:
                        text = pages.save(page, **json.loads(body)) if body else pages.show(page)
                    status = 200
                except (CourseError, OSError) as error:
                    status, text = 400, str(error)
                except (LookupError, ValueError, TypeError):
                    status, text = 404, "There is no such page. Use the address in the terminal."
                self.send_response(status)
                kind = "html" if status == 200 and self.command == "GET" else "plain"
                self.send_header("Content-Type", f"text/{kind}; charset=utf-8")
                self.send_header("Cache-Control", "no-store")
                self.send_header("Referrer-Policy", "no-referrer")  # an answer may hold a link
                self.end_headers()
                self.wfile.write(text.encode())

            do_GET = do_POST = respond

            def log_message(self, *arguments: object) -> None:
                pass

        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if hasattr(signal, name):  # Windows has no SIGHUP
                signal.signal(getattr(signal, name), signal.default_int_handler)
        with ThreadingHTTPServer((ip, port), Handler) as server, suppress(KeyboardInterrupt):
            address = f"http://{ip.replace('0.0.0.0', '127.0.0.1')}:{server.server_port}/{secret}/"
            print(f"Mark at {address}\nPress Ctrl-C here when you have finished.", flush=True)
            if browser:
                webbrowser.open(address)
            server.serve_forever()
        with busy:
            return write_results(records, standing)
