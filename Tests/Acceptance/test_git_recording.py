"""A clone from git's own server is recorded, and replayed with that server stopped."""

import http.server
import os
import subprocess
import threading
from pathlib import Path

from support import BINARY, Case

CLONE = 'rm -rf "$0" && git clone --quiet "$STUBD_URL/shop/.git" "$0" && cat "$0/menu"'


def git_server(root: Path) -> http.server.HTTPServer:
    """Serves the repositories under a folder through `git http-backend`, which is a CGI program."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            path, _, query = self.path.partition("?")
            variables = {
                "PATH": os.environ["PATH"],
                "GIT_PROJECT_ROOT": str(root),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            result = subprocess.run(["git", "http-backend"], input=body, env=variables, capture_output=True)
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + result.stdout)

        def do_POST(self) -> None:
            self.do_GET()

    return http.server.HTTPServer(("127.0.0.1", 0), Handler)


class GitRecordingTests(Case):
    def test_a_clone_replays_and_can_be_swept(self) -> None:
        self.write("shop/menu", "tea\n")
        author = ["-c", "user.name=stubd", "-c", "user.email=stubd@example.test"]
        for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "--message", "Add tea"]):
            self.output("git", "-C", "shop", *command)

        with git_server(self.folder) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            upstream = f"http://127.0.0.1:{server.server_port}"
            flags = ["--port", "0", "--quiet", "--upstream", upstream, "--out", "stubs"]
            recorder = self.start(BINARY, "record", *flags, stderr=subprocess.DEVNULL)
            self.output("sh", "-c", CLONE, "live", env={**self.environment, "STUBD_URL": self.url})
            self.stop(recorder)
            server.shutdown()

        self.assertEqual(self.output(BINARY, "run", "--strict", "--", "sh", "-c", CLONE, "replayed"), "tea\n")
        rows = self.sweep("--failures", "server-error", "--jobs", "1", "--", "sh", "-c", CLONE, "swept")
        self.assertEqual([row["verdict"] for row in rows], ["reported"] * 3)
