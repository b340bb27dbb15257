"""Pass-through and recording, between Python's client and a service that writes its own bytes."""

import gzip
import http.client
import json
import socket
import subprocess
import sys
import threading
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

from raw_upstream import Call, RawUpstream
from support import BINARY, Case

PATIENCE = 30
CHUNKED = b"Transfer-Encoding: chunked"
EVENTS = b"Content-Type: text/event-stream"
JSON = b"Content-Type: application/json"


class UpstreamCase(Case):
    def pass_to(self, handle: Callable[[Call], object], *flags: str) -> subprocess.Popen[str]:
        """Starts a service, and a daemon in front of it. The daemon's standard error goes to errors.txt."""
        self.service = RawUpstream(self, handle)
        with open(self.folder / "errors.txt", "w") as errors:
            return self.start(BINARY, *flags, "--port", "0", "--quiet", "--upstream", self.service.url, stderr=errors)

    def record(self, handle: Callable[[Call], object], *flags: str) -> subprocess.Popen[str]:
        return self.pass_to(handle, "record", "--out", "out", *flags)

    def replay(self, recorder: subprocess.Popen[str]) -> None:
        self.stop(recorder)
        self.output(BINARY, "check", "--strict", "--stubs", "out")
        self.serve("--stubs", "out")

    def connect(self) -> http.client.HTTPConnection:
        connection = http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=PATIENCE)
        self.addCleanup(connection.close)
        return connection

    def get(self, target: str, headers: dict[str, Any] | None = None, method: str = "GET") -> http.client.HTTPResponse:
        connection = self.connect()
        connection.request(method, target, headers=headers or {})
        return connection.getresponse()

    def journal(self) -> Any:
        return json.loads(self.ask("GET", "/_stubd/journal")[1])

    @property
    def errors(self) -> str:
        return (self.folder / "errors.txt").read_text()


class BytesTests(UpstreamCase):
    def test_an_encoded_body_passes_with_its_digest(self) -> None:
        packed = gzip.compress(b"hello")
        bodies = {"/gzip": (200, packed), "/gzip?part": (206, packed[:5]), "/unheard-of": (200, b"\xff\0")}

        def answer(call: Call) -> None:
            status, body = bodies[call.target]
            encoding = call.target[1:].split("?")[0].encode()
            call.answer(body, b"Content-Encoding: " + encoding, b"Content-Digest: d", status=status)

        self.pass_to(answer)
        for target, expected in bodies.items():
            response = self.get(target, {"Accept-Encoding": "gzip, unheard-of"})
            self.assertEqual((response.status, response.read()), expected)
            self.assertEqual(response.headers["Content-Digest"], "d")
            self.assertIsNone(response.headers["Content-Type"])
        self.assertIn(b"Accept-Encoding: gzip, unheard-of\r\n", self.service.calls[0].head)

    def test_header_bytes_that_are_not_utf8_pass_both_ways_and_are_replayed(self) -> None:
        recorder = self.record(lambda call: call.answer(b"x", b"X-Name: caf\xe9"))
        self.assertEqual(self.get("/a", {"X-Name": b"na\xefve"}).headers["X-Name"], "caf\xe9")
        self.assertIn(b"X-Name: na\xefve\r\n", self.service.calls[0].head)

        self.get("/a").read()
        self.replay(recorder)
        self.assertEqual(self.get("/a").headers["X-Name"], "caf\xe9")

    def test_a_head_of_unknown_length_states_none_and_has_nothing_after_it(self) -> None:
        self.pass_to(lambda call: call.send_head(CHUNKED))
        with socket.create_connection(("127.0.0.1", self.connect().port), timeout=PATIENCE) as client:
            client.sendall(b"HEAD /a HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
            head, rest = client.makefile("rb").read().split(b"\r\n\r\n", 1)
        self.assertIn(b" 200 ", head)
        self.assertNotIn(b"Content-Length", head)
        self.assertEqual(rest, b"")

    def test_two_lengths_are_an_error(self) -> None:
        self.pass_to(lambda call: call.answer(b"abcde", b"Content-Length: 2"))
        self.assertEqual(self.get("/a").status, 502)

    def test_a_recording_is_unpacked_or_else_refused(self) -> None:
        packed = gzip.compress(b'{"password": "hunter2-4711"}')
        recorder = self.record(
            lambda call: call.answer(packed, JSON, b"Content-Encoding: " + call.target[1:].encode(), b"Digest: d")
        )
        self.assertEqual([self.get(target).read() for target in ("/gzip", "/br")], [packed, packed])

        self.replay(recorder)
        response = self.get("/gzip")
        self.assertEqual(response.read(), b'{"password": "REDACTED"}')
        self.assertEqual((response.headers["Content-Encoding"], response.headers["Digest"]), (None, None))
        self.assertEqual(self.get("/br").status, 404)
        self.assertIn("the answer to GET /br was not recorded", self.errors)
        self.assertEqual(recorder.returncode, 1)


class StreamTests(UpstreamCase):
    def test_each_event_is_passed_on_before_the_next_is_sent_and_is_recorded_as_a_piece(self) -> None:
        events = [b"data: %d\n\n" % number for number in range(4)]
        was_read = threading.Semaphore(0)

        def answer(call: Call) -> None:
            call.send_head(EVENTS, CHUNKED)
            for event in events:
                call.send_chunk(event)
                was_read.acquire(timeout=2 * PATIENCE)
            call.send_chunk(b"")

        recorder = self.record(answer)
        response = self.get("/feed")
        for event in events:
            self.assertEqual(response.read(len(event)), event)
            was_read.release()
        self.assertEqual(response.read(), b"")

        self.replay(recorder)
        [rule] = json.loads((self.folder / "out/get-feed.stubs.json").read_text())["rules"]
        self.assertEqual(len(rule["response"]["pieces"]), 4)
        self.assertEqual(self.get("/feed").read(), b"".join(events))
        self.ask("PUT", "/_stubd/failure", {"failure": "early-end"})
        self.assertEqual(self.get("/feed").read(), b"".join(events[:2]))

    def test_a_stream_that_is_open_when_the_recorder_stops_is_recorded_so_far(self) -> None:
        def answer(call: Call) -> None:
            call.send_head(EVENTS, CHUNKED)
            call.send_chunk(b"data: 1\n\ndata: 2")
            call.wait_for_close()

        recorder = self.record(answer)
        self.assertEqual(self.get("/feed").read(16), b"data: 1\n\ndata: 2")

        self.replay(recorder)
        self.assertEqual(self.get("/feed").read(), b"data: 1\n\n")

    def test_an_endless_stream_goes_on_past_what_is_recorded(self) -> None:
        def answer(call: Call) -> None:
            call.send_head(EVENTS, CHUNKED)
            while True:
                call.send_chunk(b"data: " + b"x " * 4092 + b"\n\n")

        recorder = self.record(answer)
        self.assertEqual(len(self.get("/feed").read(8 << 20)), 8 << 20)

        self.replay(recorder)
        self.assertIn("is recorded up to", self.errors)
        self.assertIn(len(self.get("/feed").read()) >> 16, [63, 64])

    def test_a_long_stream_that_ends_is_recorded_whole(self) -> None:
        export = (json.dumps({"text": "x " * 500}).encode() + b"\n") * 5000

        def answer(call: Call) -> None:
            call.send_head(b"Content-Type: application/x-ndjson", CHUNKED)
            call.send_chunk(export)
            call.send_chunk(b"")

        recorder = self.record(answer)
        self.get("/export").read()

        self.replay(recorder)
        self.assertTrue(self.get("/export").read() == export)

    @unittest.skipUnless(sys.platform == "linux", "it reads /proc")
    def test_memory_does_not_grow_with_the_size_of_an_answer(self) -> None:
        mebibytes = 400

        def answer(call: Call) -> None:
            call.send_head(b"Content-Length: %d" % (mebibytes << 20))
            for _ in range(mebibytes):
                call.connection.sendall(bytes(1 << 20))

        daemon = self.pass_to(answer)
        response = self.get("/large")
        self.assertEqual(sum(len(response.read(1 << 20)) for _ in range(mebibytes + 1)), mebibytes << 20)

        peak_kibibytes = int(Path(f"/proc/{daemon.pid}/status").read_text().split("VmHWM:")[1].split()[0])
        self.assertLess(peak_kibibytes, 60 << 10)

    def test_an_answer_that_breaks_off_or_falls_silent_is_broken_for_the_client_and_not_recorded(self) -> None:
        def answer(call: Call) -> None:
            call.send_head(CHUNKED)
            call.send_chunk(b"half")
            if call.target == "/silent":
                call.wait_for_close()
            call.hang_up()

        self.record(answer, "--upstream-timeout", "2s")
        for target in ("/broken", "/silent"):
            with self.assertRaises(ConnectionResetError):
                self.get(target).read()

        broken, silent = (entry["reason"] for entry in self.journal()["entries"])
        self.assertIn("broke off its answer", broken)
        self.assertIn("fell silent for 2s", silent)
        self.assertEqual(list((self.folder / "out").iterdir()), [])


class ConnectionTests(UpstreamCase):
    def test_a_client_that_leaves_cancels_its_request(self) -> None:
        arrived = threading.Semaphore(0)
        closed = threading.Semaphore(0)

        def answer(call: Call) -> None:
            if call.target == "/begun":
                call.send_head(EVENTS, CHUNKED)
            arrived.release()
            call.wait_for_close()
            closed.release()

        self.pass_to(answer, "--upstream-timeout", "1h")
        for target in ("/waiting", "/begun"):
            connection = self.connect()
            connection.request("GET", target)
            self.assertTrue(arrived.acquire(timeout=PATIENCE))
            connection.close()
            self.assertTrue(closed.acquire(timeout=PATIENCE), target)
        self.assertEqual(self.journal()["misses"], 0)

    def test_open_streams_take_no_place_from_other_requests(self) -> None:
        self.pass_to(lambda call: (call.send_head(EVENTS, CHUNKED), call.wait_for_close()), "--upstream-timeout", "1h")
        responses = [self.get("/feed") for _ in range(100)]
        self.assertEqual({response.status for response in responses}, {200})

    def test_a_read_reuses_a_connection_and_a_write_does_not(self) -> None:
        self.pass_to(lambda call: call.answer(b"x"))
        for method in ("GET", "GET", "POST", "DELETE"):
            self.get("/a", method=method).read()

        connections = [call.connection for call in self.service.calls]
        self.assertEqual([connections.index(connection) for connection in connections], [0, 0, 2, 3])


class AddressTests(UpstreamCase):
    def answer_with_own_address(self, call: Call) -> None:
        url = self.service.url.encode()
        headers = [b"Location: %s/new" % url, b"Link: <%s/a?page=2>" % url, b"Set-Cookie: a=1; Domain=api.test"]
        call.answer(b'{"next": "%s/a?page=2"}' % url, JSON, *headers, status=201)

    def assert_leads_to_stubd(self, origin_in_body: str) -> None:
        response = self.get("/a")
        self.assertEqual(response.headers["Location"], f"{self.url}/new")
        self.assertEqual(response.headers["Link"], f"<{self.url}/a?page=2>")
        self.assertNotIn("Domain", response.headers["Set-Cookie"])
        self.assertEqual(json.load(response), {"next": f"{origin_in_body}/a?page=2"})

    def test_headers_lead_to_stubd_live_and_on_replay_and_a_url_in_a_body_gets_a_warning(self) -> None:
        recorder = self.record(self.answer_with_own_address)
        self.assert_leads_to_stubd(origin_in_body=self.service.url)

        self.replay(recorder)
        self.assert_leads_to_stubd(origin_in_body=self.service.url)
        self.assertIn("--rewrite-urls", self.errors)

    def test_urls_in_a_body_are_rewritten_on_request(self) -> None:
        recorder = self.record(self.answer_with_own_address, "--rewrite-urls")
        self.assert_leads_to_stubd(origin_in_body=self.url)

        self.replay(recorder)
        self.assert_leads_to_stubd(origin_in_body=self.url)
        self.assertNotIn("--rewrite-urls", self.errors)

    def test_a_url_that_cannot_be_a_template_is_recorded_as_it_is_with_a_note(self) -> None:
        texts = {"/brace": b"{URL/a}", "/backslash": b"\\URL/a", "/latin1": b"\xe9 URL/a", "/tag": b"{{a}} URL/a"}

        def body(target: str) -> bytes:
            return texts[target].replace(b"URL", self.service.url.encode())

        plain_text = b"Content-Type: text/plain"
        recorder = self.record(lambda call: call.answer(body(call.target), plain_text), "--rewrite-urls")
        for target in texts:
            self.assertIn(self.url.encode(), self.get(target).read())

        self.replay(recorder)
        for target in texts:
            self.assertEqual(self.get(target).read(), body(target))
        self.assertEqual(self.errors.count("keeps a URL of the upstream"), len(texts))

    def test_a_compressed_body_is_unpacked_to_rewrite_it(self) -> None:
        self.pass_to(
            lambda call: call.answer(gzip.compress(self.service.url.encode()), JSON, b"Content-Encoding: gzip"),
            "--rewrite-urls",
        )
        self.assertEqual(self.get("/a").read(), self.url.encode())

    def test_an_alias_is_stubds_own_address_except_for_admin_calls(self) -> None:
        rule = {"request": "GET https://api.example.test/own", "response": {"body": "stubbed"}}
        self.write("stubs/a.stubs.json", {"rules": [rule]})
        self.write("config.json", {"aliases": ["Stubd:8080"]})
        self.pass_to(self.answer_with_own_address)

        self.assertEqual(self.get("/own", {"Host": "stubd:81"}).read(), b"stubbed")
        self.assertEqual(self.get("/a", {"Host": "stubd:81"}).headers["Location"], "http://stubd:81/new")
        self.assertEqual(self.get("/own", {"Host": "other:81"}).status, 404)
        self.assertEqual(self.get("/_stubd/journal", {"Host": "stubd:81"}).status, 403)
