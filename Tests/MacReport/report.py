#!/usr/bin/env python3
"""Tries stubd on this Mac, and writes a report of what works. It installs nothing."""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from steps import Result, Status, Step, run_step
from summary import render

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[1]
# zlib is not among them, since the SDK has it.
C_LIBRARIES = ["libmicrohttpd", "gnutls", "libnghttp2", "libpcre2-8", "yaml-0.1", "libfyaml"]
WITH_C_LIBRARIES = {"STUBD_PKG_CONFIG": "1"}

VERSION_COMMANDS = [
    ["git", "describe", "--always", "--dirty"],
    ["sw_vers"],
    ["uname", "-m"],
    ["swift", "--version"],
    ["xcodebuild", "-version"],
]
VERSIONS = Step("versions", "Versions", VERSION_COMMANDS, REPOSITORY)
ON_MACOS = Step("macos", "Examples on macOS", [["swift", "test", "--package-path", "Examples"]], REPOSITORY)
ON_IOS = Step("ios", "Examples on an iOS simulator", [[sys.executable, str(HERE / "simulator.py")]], REPOSITORY)
TESTS = Step("tests", "The package's tests", [["swift", "test"]], REPOSITORY, WITH_C_LIBRARIES)
BUILD = Step("build", "Building the command", [["swift", "build", "--product", "stubd"]], REPOSITORY, WITH_C_LIBRARIES)


def smoke_test(binary: Path, folder: Path) -> Step:
    fetch = 'curl --silent --show-error --fail "$STUBD_URL/receipts"'
    commands = [[str(binary), "init"], [str(binary), "run", "--", "sh", "-c", fetch]]
    # The command keeps its CA in the user's data folder, which a report should leave alone.
    return Step("smoke", "The command serves a stub", commands, folder, {"XDG_DATA_HOME": str(folder / ".data")})


def find_missing_libraries() -> list[str]:
    if shutil.which("pkg-config") is None:
        return ["pkg-config"]
    return [name for name in C_LIBRARIES if subprocess.call(["pkg-config", "--exists", name]) != 0]


def run_steps(run: Callable[[Step], Result], smoke: Step) -> Iterator[Result]:
    for step in [VERSIONS, ON_MACOS, ON_IOS]:
        yield run(step)

    missing = find_missing_libraries()
    if missing:
        for step in [TESTS, BUILD, smoke]:
            yield Result(step, Status.SKIPPED, f"not installed: {', '.join(missing)}")
        return

    yield run(TESTS)
    build = run(BUILD)
    yield build
    if build.status is Status.PASSED:
        yield run(smoke)
    else:
        # A binary from an earlier build may still be there.
        yield Result(smoke, Status.SKIPPED, "the command did not build")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=1800, metavar="SECONDS", help="for each command (1800)")
    arguments = parser.parse_args()

    output = REPOSITORY / ".build/mac-report"
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir(parents=True)
    report = output / "report.md"

    def run(step: Step) -> Result:
        print(f"{step.title}...", flush=True)
        return run_step(step, output, arguments.time_limit)

    results: list[Result] = []
    with tempfile.TemporaryDirectory() as folder:
        for result in run_steps(run, smoke_test(REPOSITORY / ".build/debug/stubd", Path(folder))):
            results.append(result)
            # Written each time, so that an interrupted run still leaves what it found.
            report.write_text(render(results), encoding="utf-8")

    print(f"\n{render(results)}\nThis is saved as {report}, with the logs beside it.")
    return 1 if any(result.status is Status.FAILED for result in results) else 0


if __name__ == "__main__":
    sys.exit(main())
