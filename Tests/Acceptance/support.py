"""What the tests that drive the release binary share."""

import http.client
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, NamedTuple

CHECKOUT = Path(__file__).resolve().parents[2]
BINARY = str(Path(os.environ.get("STUBD_BINARY", CHECKOUT / ".build/release/stubd")).resolve())
CLIENTS = Path(__file__).resolve().parent / "protocols"
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


class Sample(NamedTuple):
    """A fenced block of a page."""

    # The name under which the page tells the reader to save it, or "" if there is none.
    file: str
    language: str
    text: str


def samples(page: Path) -> list[Sample]:
    pattern = r"(?:\bas\s`([^`\n]+)`:\n\n)?^```(\w*)\n(.*?)^```"
    return [Sample(*found) for found in re.findall(pattern, page.read_text(), re.S | re.M)]


class Case(unittest.TestCase):
    """Has a folder of its own, in which it runs stubd."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.environment = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
        self.environment["XDG_DATA_HOME"] = str(self.folder / ".data")

    def write(self, name: str, content: object) -> None:
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=1))

    def execute(self, *command: str | Path, **options: Any) -> subprocess.CompletedProcess[str]:
        options = {"cwd": self.folder, "env": self.environment, "timeout": 600, **options}
        return subprocess.run(command, capture_output=True, text=True, **options)

    def output(self, *command: str | Path, **options: Any) -> str:
        result = self.execute(*command, **options)
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")
        return result.stdout

    def sweep(self, *arguments: str | Path) -> list[dict[str, Any]]:
        """Returns the rows of the JSON report."""
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        timeout = [] if "--timeout" in arguments else ["--timeout", "60s"]
        result = self.execute(BINARY, "sweep", *timeout, "--report", report, *arguments)
        self.assertTrue(report.exists(), result.stderr)
        rows: list[dict[str, Any]] = json.loads(report.read_text())["rows"]
        return rows

    def verdicts(self, *arguments: str | Path) -> dict[str, str]:
        """Sweeps a command that makes one request, and returns the verdict of each failure."""
        return {row["failure"]: row["verdict"] for row in self.sweep(*arguments)}

    def start(self, *command: str | Path, **options: Any) -> subprocess.Popen[str]:
        """Returns a daemon once it listens, and keeps its URL."""
        options = {"cwd": self.folder, "env": self.environment, **options}
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True, **options)
        self.addCleanup(self.stop, process)
        for line in process.stdout or []:
            if line.startswith("stubd listening on "):
                self.url = line.split()[-1]
                return process
        self.fail(f"{command} did not start")

    def stop(self, process: subprocess.Popen[str]) -> None:
        if process.poll() is None:
            os.killpg(process.pid, 15)
        process.communicate(timeout=30)

    def serve(self, *flags: str) -> subprocess.Popen[str]:
        return self.start(BINARY, "--port", "0", "--quiet", *flags, stderr=subprocess.DEVNULL)

    def ask(
        self,
        method: str,
        target: str,
        body: object = None,
        headers: dict[str, str] | None = None,
        url: str | None = None,
    ) -> tuple[int, bytes]:
        connection = http.client.HTTPConnection((url or self.url).removeprefix("http://"), timeout=30)
        try:
            kind = {} if body is None else {"Content-Type": "application/json"}
            text = body if body is None or isinstance(body, str) else json.dumps(body)
            connection.request(method, target, text and text.encode(), {**kind, **(headers or {})})
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()
