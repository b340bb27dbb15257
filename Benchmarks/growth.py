"""Stress cases for time and memory that must grow no faster than the job."""

import json
import os
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from checking import check, eventually
from daemons import ask, free_port, running, stubd
from measuring import median_milliseconds

READY_RULE: Any = {"request": "/ready", "response": {}}
# Bodies that are long lists of one of these have the most values for their size.
DENSE_ITEMS: list[bytes] = [b"1", b"[]", b"[[[[1]]]]", b'{"a":1}']


def rule(request: dict[str, Any], response: Any = None) -> Any:
    return {"request": {"path": "/a", **request}, "response": response or {}}


def check_memory_of_json_bodies(binary: str, folder: Path, body_size: int) -> None:
    rules = [READY_RULE, rule({"json": [2]}), rule({"jsonContains": [2]}), rule({"jsonPath": {"$[0].b": "2"}})]
    for item in DENSE_ITEMS:
        body = b"[" + (item + b",") * (body_size // (len(item) + 1)) + item + b"]"
        with stubd(binary, folder, rules, "/ready") as daemon:
            before = daemon.peak_megabytes
            status, _ = daemon.fetch("POST", "/a", body)
            factor = (daemon.peak_megabytes - before) * 1e6 / len(body)
        claim = f"a miss with {len(body) / 1e6:.0f} MB of {item.decode()} takes {factor:.1f} times its size"
        check(status == 404 and factor <= 12, claim)


def check_memory_over_reloads(binary: str, folder: Path) -> None:
    fixture_count = 10
    fixture_size = 1 << 20

    def write_fixtures(version: int) -> None:
        for number in range(fixture_count):
            (folder / "next.tmp").write_bytes(bytes([version]) * fixture_size)
            os.replace(folder / "next.tmp", folder / f"{number}.bin")

    write_fixtures(0)
    rules = [{"request": f"/{number}", "response": {"file": f"{number}.bin"}} for number in range(fixture_count)]
    with stubd(binary, folder, rules, "/0") as daemon:

        def serves(version: int) -> bool:
            return all(daemon.fetch("GET", f"/{number}")[1][0] == version for number in range(fixture_count))

        sizes: list[float] = []
        for version in range(1, 21):
            write_fixtures(version)
            if not eventually(partial(serves, version)):
                raise RuntimeError("the fixtures were not reloaded")
            sizes.append(daemon.megabytes)

    early = max(sizes[:5])
    check(sizes[-1] < 1.5 * early, f"20 reloads of 10 MiB of new fixtures: from {early:.0f} to {sizes[-1]:.0f} MB")


def check_memory(binary: str, folder: Path, body_size: int) -> None:
    check_memory_of_json_bodies(binary, folder, body_size)
    check_memory_over_reloads(binary, folder)


def request_time(binary: str, folder: Path, rules: list[Any], target: str, body: Any, times: int) -> float:
    """The median time of a request that must match, in milliseconds."""
    encoded = body if isinstance(body, bytes) else json.dumps(body).encode()
    with stubd(binary, folder, [READY_RULE, *rules], "/ready") as daemon:
        send = partial(ask, daemon.connect(), "POST", target, encoded)
        status, answer = send()
        if status != 200:
            raise RuntimeError(f"the request did not match: {answer[:300]!r}")
        return median_milliseconds(send, times)


def check_ratio(name: str, small: float, large: float, limit: float) -> None:
    check(large <= limit * small, f"{name}: {large / small:.1f} times as long ({small:.2f} and {large:.2f} ms)")


def check_rules_on_one_path(binary: str, folder: Path) -> None:
    # Each kind makes a rule's conditions from its number. The one request matches rule 9 of every kind.
    kinds: dict[str, Callable[[int], dict[str, Any]]] = {
        "a query item": lambda number: {"query": {"page": str(number)}},
        "a header": lambda number: {"headers": {"Content-Length": str(number + 26)}},
        "a JSON value": lambda number: {"jsonContains": {"jsonrpc": "2.0", "method": f"m{number}"}},
        "a JSONPath's value": lambda number: {"jsonPath": {"$.method": f"m{number}"}},
    }
    body = b'{"jsonrpc":"2.0","method":"m9"}'.ljust(9 + 26)
    for name, conditions in kinds.items():
        few, many = (
            request_time(binary, folder, [rule(conditions(number)) for number in range(count)], "/a?page=9", body, 500)
            for count in (10, 20_000)
        )
        check_ratio(f"20,000 rules that differ in {name}, against 10", few, many, limit=3)


def check_large_conditions(binary: str, folder: Path) -> None:
    def reversed_list(size: int) -> tuple[Any, Any]:
        items = [{"kind": "a", "id": number} for number in range(size)]
        return rule({"jsonContains": items}), items[::-1]

    def many_keys(size: int) -> tuple[Any, Any]:
        members = {f"key{number}": number for number in range(size)}
        return rule({"jsonContains": members}), members

    def near_needle(size: int) -> tuple[Any, Any]:
        return rule({"body": {"contains": "a" * size + "b"}}), b"a" * (100 * size) + b"b"

    def template_loop(size: int) -> tuple[Any, Any]:
        text = "{{#each (jsonPath request.body '$.ids')}}{{jsonPath request.body '$.user'}}{{/each}}"
        return rule({}, {"template": True, "body": text}), {"user": "u", "ids": list(range(1000, 1000 + size))}

    # Quadratic growth would give 100.
    for make in (reversed_list, many_keys, near_needle, template_loop):
        small, large = (
            request_time(binary, folder, [one_rule], "/a", body, times=5)
            for one_rule, body in (make(5_000), make(50_000))
        )
        check_ratio(f"{make.__name__.replace('_', ' ')} at ten times the size", small, large, limit=20)


def har_loading_time(binary: str, folder: Path, entry_count: int, headers_key: str) -> float:
    """The median time to the first answer from a HAR file, in milliseconds."""
    headers = [{"name": f"X-Token-{number}", "value": "v" * 30} for number in range(10)]
    entries = [
        {
            "request": {"method": "GET", "url": f"https://api.example.test/{number}", headers_key: headers},
            "response": {"status": 200, "headers": [], "content": {"text": "{}"}},
        }
        for number in range(entry_count)
    ]
    (folder / "traffic.har").write_text(json.dumps({"log": {"entries": entries}}))

    def start() -> float:
        port = free_port()
        command = [str(Path(binary).resolve()), "--stubs", "traffic.har", "--port", str(port), "--quiet"]
        with running(command, port, "/0", folder) as daemon:
            return daemon.seconds_to_first_answer * 1000

    return statistics.median(start() for _ in range(3))


def check_har_loading(binary: str, folder: Path) -> None:
    small, large = (har_loading_time(binary, folder, count, "headers") for count in (2_000, 20_000))
    check_ratio("loading a HAR file of ten times the size", small, large, limit=20)

    # Under a key that stubd does not know, the same headers are parsed and nothing more.
    ignored = har_loading_time(binary, folder, 20_000, "_ignored")
    check_ratio("loading its requests' headers, which only `import` searches for secrets", ignored, large, limit=2)


def check_costs(binary: str, folder: Path) -> None:
    check_har_loading(binary, folder)
    check_rules_on_one_path(binary, folder)
    check_large_conditions(binary, folder)
