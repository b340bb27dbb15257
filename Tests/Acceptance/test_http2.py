"""curl, Node, h2load and Python's `h2` are served and swept over HTTP/2."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from h2.errors import ErrorCodes
from h2.events import ConnectionTerminated, RemoteSettingsChanged, ResponseReceived, StreamReset, TrailersReceived
from h2_client import Client
from support import BINARY, CLIENTS, Case

LARGE = "x" * 200_000
RULES = [
    {"request": "GET /a", "response": {"json": [1, 2, 3], "headers": {"Connection": "close", "X-Page": " one "}}},
    {"request": "GET /sum", "response": {"body": "a", "trailers": {"Checksum": "3"}}},
    {"request": "GET /large", "response": {"body": LARGE}},
    {"request": "GET /held", "response": {"body": "held", "gate": "door"}},
    {"request": "GET /bye", "response": "h2-goaway"},
    {"request": {"path": "/cookies", "cookies": {"a": "1", "b": "2"}}, "response": {"body": "both"}},
    {"request": "POST /pay", "response": {"json": {"paid": True}}},
]


class HTTP2Tests(Case):
    def setUp(self) -> None:
        super().setUp()
        self.write("stubs/a.stubs.json", {"rules": RULES})

    def connect(self, limits: dict[str, int] | None = None) -> Client:
        self.write("config.json", {"limits": limits or {}})
        self.serve()
        client = Client(self.url)
        self.addCleanup(client.socket.close)
        return client

    def test_only_the_flag_changes_a_client_that_offers_both_versions(self) -> None:
        curl = ["curl", "-so", "/dev/null", "-w", "%{http_version}"]
        cases = [
            ([], ["--http2", "https://api.example.test/a"], "1.1"),
            (["--http2"], ["--http2", "https://api.example.test/a"], "2"),
            (["--http2"], ["--http1.1", "https://api.example.test/a"], "1.1"),
            (["--http2"], ["--http2", "http://api.example.test/a"], "1.1"),
            ([], ["--http2-prior-knowledge", "--proxytunnel", "http://api.example.test/a"], "2"),
        ]
        for flags, arguments, version in cases:
            with self.subTest(flags=flags, arguments=arguments):
                self.assertEqual(self.output(BINARY, "run", *flags, "--", *curl, *arguments), version)

    def test_h2load_gets_every_answer_with_and_without_tls(self) -> None:
        self.serve()
        for url in (self.url, self.url.replace("http", "https")):
            with self.subTest(url):
                printed = self.output("h2load", "-n2000", "-c4", "-m50", "--npn-list=h2", url + "/a", url + "/large")
                self.assertIn("2000 succeeded, 0 failed, 0 errored", printed)

    def test_headers_trailers_cookies_and_head_have_their_form(self) -> None:
        client = self.connect()
        plain, summed = client.request("/a"), client.request("/sum")
        head = client.request("/large", method="HEAD")
        cookies = client.request("/cookies", ("cookie", "a=1"), ("cookie", "b=2"))

        self.assertEqual(client.body(plain), b"[1,2,3]")
        self.assertIn(("x-page", "one"), client.wait(ResponseReceived, plain).headers)
        self.assertEqual(client.wait(TrailersReceived, summed).headers, [("checksum", "3")])
        self.assertEqual(client.body(head), b"")
        self.assertIn(("content-length", "200000"), client.wait(ResponseReceived, head).headers)
        self.assertEqual(client.body(cookies), b"both")

    def test_a_full_window_holds_up_only_its_own_stream(self) -> None:
        client = self.connect()
        client.h2.increment_flow_control_window(1_000_000)
        large = client.request("/large")
        client.read_until(lambda: len(client.body_so_far(large)) == 65_535)

        self.assertEqual(client.body(client.request("/a")), b"[1,2,3]")
        self.assertEqual(len(client.body_so_far(large)), 65_535)
        client.h2.increment_flow_control_window(1_000_000, large)
        self.assertEqual(client.body(large).decode(), LARGE)

    def test_a_goaway_lets_earlier_streams_finish_and_no_later_one_start(self) -> None:
        client = self.connect()
        held = client.request("/held")
        client.request("/bye")
        client.request("/a")
        self.assertEqual(client.wait(ConnectionTerminated).last_stream_id, held)
        self.assertEqual(json.loads(self.ask("GET", "/_stubd/journal")[1])["total"], 2)

        # The library reads nothing after a GOAWAY, so the rest is read raw.
        self.ask("POST", "/_stubd/gates/door/open")
        self.assertTrue(client.socket.makefile("rb").read().endswith(b"held"))

    def test_each_limit_has_its_error(self) -> None:
        client = self.connect({"streams": 2, "resetsPerSecond": 5, "headerBytes": 1000})
        streams = [client.request("/held") for _ in range(3)]
        self.assertEqual(client.wait(StreamReset, streams[2]).error_code, ErrorCodes.REFUSED_STREAM)
        client.wait(RemoteSettingsChanged)
        self.assertEqual(client.h2.remote_settings.max_concurrent_streams, 2)
        for stream in streams[:2]:
            client.h2.reset_stream(stream)

        for size in (2000, 50_000):
            self.assertIn(b"limits.headerBytes", client.body(client.request("/a", ("a", "x" * size))))

        for _ in range(12):
            client.h2.reset_stream(client.request("/a"))
        goaway = client.wait(ConnectionTerminated)
        self.assertEqual(goaway.error_code, ErrorCodes.ENHANCE_YOUR_CALM)
        self.assertIn(b"limits.resetsPerSecond", goaway.additional_data)

    def test_a_malformed_request_ends_its_stream_and_a_malformed_frame_the_connection(self) -> None:
        client = self.connect()
        malformed = client.request("/a", (":path", "/twice"))
        self.assertEqual(client.wait(StreamReset, malformed).error_code, ErrorCodes.PROTOCOL_ERROR)
        self.assertEqual(client.body(client.request("/a")), b"[1,2,3]")

        ping_of_one_byte = b"\0\0\1\6\0\0\0\0\0x"
        client.socket.sendall(ping_of_one_byte)
        self.assertEqual(client.wait(ConnectionTerminated).error_code, ErrorCodes.FRAME_SIZE_ERROR)
        self.assertEqual(client.socket.recv(1), b"")

    def test_an_upstreams_answer_is_passed_on(self) -> None:
        self.write("site/page.txt", LARGE * 5)
        upstream = ThreadingHTTPServer(
            ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=self.folder / "site")
        )
        threading.Thread(target=upstream.serve_forever).start()
        self.addCleanup(upstream.server_close)
        self.addCleanup(upstream.shutdown)

        self.serve("--upstream", f"http://127.0.0.1:{upstream.server_port}")
        self.assertEqual(self.output("curl", "-sS", "--http2-prior-knowledge", self.url + "/page.txt"), LARGE * 5)

    def test_curl_reports_each_failure_that_is_not_about_content(self) -> None:
        curl = ["curl", "--http2", "-fsSL", "--compressed", "-m2", "https://api.example.test/a"]
        verdicts = self.verdicts("--http2", "--", *curl)
        self.assertEqual(len(verdicts), 29)
        # curl 7.88 gives up after this one, and curl 8 sends the request again.
        self.assertIn(verdicts.pop("h2-goaway"), ["reported", "recovered"])

        unreported = {name: verdict for name, verdict in verdicts.items() if verdict != "reported"}
        # curl reads no content, follows one redirect, and sends a refused request again by itself.
        content = ["captive-portal", "malformed-json", "empty-body", "wrong-content-type"]
        repeated = ["redirect-loop", "h2-refused-stream"]
        self.assertEqual(unreported, dict.fromkeys(content, "swallowed") | dict.fromkeys(repeated, "recovered"))

    def test_a_retry_that_does_not_wait_for_its_answer_is_no_recovery(self) -> None:
        self.write("stubs/a.stubs.json", {"rules": [{"request": "/slow", "response": {"body": "a", "delay": "1s"}}]})
        for version in ("--http1.1", "--http2-prior-knowledge"):
            with self.subTest(version):
                curl = f"curl -fs {version} $STUBD_URL/slow"
                script = f"{curl} || {curl} -m 0.3 || true"
                self.assertEqual(
                    self.verdicts("--failures", "conflict", "--", "sh", "-c", script), {"conflict": "swallowed"}
                )

    def test_node_is_judged_by_what_it_does(self) -> None:
        def verdicts_of(handling: str, *flags: str) -> dict[str, str]:
            return self.verdicts(*flags, "--", "node", CLIENTS / "pay.mjs", handling)

        self.assertEqual(set(verdicts_of("careful").values()), {"reported"})
        self.assertEqual(verdicts_of("careless", "--failures", "truncated-body"), {"truncated-body": "swallowed"})
        self.assertEqual(
            verdicts_of("retries", "--failures", "http2"),
            {"h2-reset-stream": "unsafe-retry", "h2-refused-stream": "recovered", "h2-goaway": "recovered"},
        )
