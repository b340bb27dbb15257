"""The manual's terminal examples print what the manual says.

Each page with a `console` block is followed from top to bottom in an empty folder, as a reader would follow it:

- A block after a sentence that ends in "as `NAME`:" is saved under that name.
- In a `console` block, each line that starts with "$ " is run. The lines under it are its whole output, in which "…"
  stands for any text.
- A command must exit 0, unless its comment says "exits N".
- A command whose comment starts with "serves" is a daemon. It gets a free port in place of the one that the page uses.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from support import BINARY, PAGES, Case, blocks, samples

DEFAULT_PORT = "8080"


def commands_and_outputs(session: str) -> list[tuple[str, str]]:
    """Splits a `console` block. A backslash continues a command on the next line."""
    return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", session, re.M)


class ExampleTests(Case):
    def test_each_page_does_what_it_shows(self) -> None:
        programs = self.folder / "bin"
        programs.mkdir()
        (programs / "stubd").symlink_to(BINARY)
        # This Python has the client libraries that some pages use.
        python_folder = Path(sys.executable).parent
        self.environment["PATH"] = os.pathsep.join([str(programs), str(python_folder), self.environment["PATH"]])

        pages = [page for page in PAGES if blocks(page, "console")]
        self.assertGreater(len(pages), 10)
        for page in pages:
            with self.subTest(page=page.name):
                self.follow(page)

    def follow(self, page: Path) -> None:
        self.page_folder = self.folder / page.stem
        self.page_folder.mkdir()
        # Both are keyed by the port that the page uses.
        self.daemons: dict[str, subprocess.Popen[str]] = {}
        self.real_ports: dict[str, str] = {}

        for sample in samples(page):
            if sample.file:
                self.write(f"{page.stem}/{sample.file}", sample.text)
            elif sample.language == "console":
                for line, shown in commands_and_outputs(sample.text):
                    command, _, comment = self.with_real_ports(line).partition("  # ")
                    if comment.startswith("serves"):
                        self.start_daemon(command)
                    else:
                        self.check_command(command, comment, self.with_real_ports(shown))

    def with_real_ports(self, text: str) -> str:
        for shown, real in self.real_ports.items():
            text = re.sub(rf"(localhost|127\.0\.0\.1):{shown}\b", rf"\1:{real}", text)
        return text

    def start_daemon(self, command: str) -> None:
        flag = re.search(r" --port (\d+)", command)
        port = flag[1] if flag else DEFAULT_PORT
        if flag:
            command = command.replace(flag[0], "")
        if port in self.daemons:
            self.stop(self.daemons[port])
        self.daemons[port] = self.start(
            "sh", "-c", f"exec {command} --port 0", cwd=self.page_folder, stderr=subprocess.DEVNULL
        )
        self.real_ports[port] = self.url.rpartition(":")[2]

    def check_command(self, command: str, comment: str, shown: str) -> None:
        result = self.execute("sh", "-c", f"{{ {command}\n}} 2>&1", cwd=self.page_folder, timeout=120)
        printed = result.stdout.strip()
        pattern = ".*".join(re.escape(part) for part in shown.strip().split("…"))
        self.assertTrue(re.fullmatch(pattern, printed, re.S), f"$ {command}\n{printed}\nThe page shows:\n{shown}")

        exit_code = re.search(r"exits (\d+)", comment)
        self.assertEqual(result.returncode, int(exit_code[1]) if exit_code else 0, command)
