"""Puts load on a server with wrk or h2load, compares two servers, and prints the figures."""

import json
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROUNDS: int = 15
SECONDS_PER_ROUND: int = 2
# With its quotes, this is 1 KiB.
FIXTURE: str = json.dumps("x" * 1022)
# wrk asks for each of the paths in turn, so a large set of rules is not served from one warm cache line.
WRK_SCRIPT: str = """
local requests, turn = {}, 0
init = function(args)
  for n = 1, tonumber(args[2]) do requests[n] = wrk.format(nil, string.format(args[1], n - 1)) end
end
request = function() turn = turn % #requests + 1; return requests[turn] end
"""
MILLISECONDS_PER_UNIT: dict[str, float] = {"us": 0.001, "ms": 1, "s": 1000}

missed_targets: list[str] = []


@dataclass
class LoadResult:
    requests_per_second: float
    p99_milliseconds: float


def report(name: str, figures: str, meets_target: bool | None = None) -> None:
    """Prints one line. `meets_target` is None for a figure that has no target."""
    if meets_target is None:
        verdict = ""
    elif meets_target:
        verdict = "  ok"
    else:
        verdict = "  MISSED"
        missed_targets.append(name)
    print(f"{name:<44}{figures}{verdict}", flush=True)


def write_load_files(folder: Path) -> None:
    """Writes the files that `fixture_rules` and `run_load` need."""
    (folder / "fixture.json").write_text(FIXTURE)
    (folder / "paths.lua").write_text(WRK_SCRIPT)


def fixture_rules(path_format: str, count: int) -> list[Any]:
    """Rules that all serve the fixture. Each rule's number takes the place of the `%d` in `path_format`."""
    return [{"request": "GET " + path_format % number, "response": {"file": "fixture.json"}} for number in range(count)]


def run_load(folder: Path, url: str, path_format: str, path_count: int, *wrk_flags: str) -> LoadResult:
    """Runs wrk for one round."""
    command = ["wrk", "-t1", "-c32", f"-d{SECONDS_PER_ROUND}s", "--latency", *wrk_flags]
    command += ["-s", str(folder / "paths.lua"), url, "--", path_format, str(path_count)]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout

    rate = re.search(r"Requests/sec:\s+([\d.]+)", output)
    p99 = re.search(r"99%\s+([\d.]+)(us|ms|s)", output)
    if rate is None or p99 is None or "Non-2xx" in output:
        raise RuntimeError(f"not every request was answered well:\n{output}")
    return LoadResult(float(rate[1]), float(p99[1]) * MILLISECONDS_PER_UNIT[p99[2]])


def run_http2_load(url: str, path_format: str, path_count: int) -> LoadResult:
    """Runs h2load for one round, with 10 streams at a time on each connection."""
    with tempfile.NamedTemporaryFile() as log:
        command = ["h2load", "-t1", "-c32", "-m10", f"-D{SECONDS_PER_ROUND}", "--npn-list=h2", f"--log-file={log.name}"]
        command += [url + path_format % number for number in range(path_count)]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        # Each line has a request's start, its status and its time in microseconds.
        microseconds = [int(line.split()[2]) for line in log]

    rate = re.search(r"finished in .*?, ([\d.]+) req/s", output)
    if rate is None or " 0 failed, 0 errored, 0 timeout" not in output or " 0 3xx, 0 4xx, 0 5xx" not in output:
        raise RuntimeError(f"not every request was answered well:\n{output}")
    return LoadResult(float(rate[1]), statistics.quantiles(microseconds, n=100)[98] / 1000)


def median_result(results: list[LoadResult]) -> LoadResult:
    return LoadResult(
        statistics.median(result.requests_per_second for result in results),
        statistics.median(result.p99_milliseconds for result in results),
    )


def compare(
    name: str,
    load_own: Callable[[], LoadResult],
    load_peer: Callable[[], LoadResult],
    peer_name: str,
    target_ratio: float | None = None,
) -> None:
    """Reports the ratio of two servers' rates. They take turns, so that a slow spell of the machine slows both."""
    pairs = [(load_own(), load_peer()) for _ in range(ROUNDS)]
    ratio = statistics.median(own.requests_per_second / peer.requests_per_second for own, peer in pairs)
    own = median_result([pair[0] for pair in pairs])
    peer = median_result([pair[1] for pair in pairs])

    rates = f"{own.requests_per_second:,.0f} and {peer.requests_per_second:,.0f}"
    latencies = f"p99 {own.p99_milliseconds:.2f} and {peer.p99_milliseconds:.2f} ms"
    meets_target = None if target_ratio is None else ratio >= target_ratio
    report(name, f"{ratio:.2f} of {peer_name} ({rates}; {latencies})", meets_target)


def medians_in_turns(first: Callable[[], float], second: Callable[[], float], rounds: int) -> tuple[float, float]:
    """Takes two measurements in turns, and returns the median of each."""
    pairs = [(first(), second()) for _ in range(rounds)]
    return statistics.median(pair[0] for pair in pairs), statistics.median(pair[1] for pair in pairs)


def median_milliseconds(action: Callable[[], object], times: int) -> float:
    samples: list[float] = []
    for _ in range(times):
        start = time.perf_counter()
        action()
        samples.append((time.perf_counter() - start) * 1000)
    return statistics.median(samples)
