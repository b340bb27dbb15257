"""`grpcio` is served and swept."""

import queue
import sys

import grpc
from h2.events import ResponseReceived
from h2_client import Client
from support import BINARY, CLIENTS, Case

ONE = {"messages": ["CAE="]}
RULES = [
    {"request": "POST /shop.Cart/Get", "safeToRepeat": True, "response": {"grpc": ONE}},
    {"request": "POST /shop.Cart/Pay", "response": {"grpc": ONE}},
    {
        "request": {"path": "/shop.Cart/Find", "headers": {"user": "ann"}, "body": {"base64": "CAc="}},
        "response": {"grpc": {"messages": {"file": "cart.bin"}}, "headers": {"a": "1"}, "trailers": {"b-bin": "/w"}},
    },
    {"request": "/shop.Cart/Empty", "response": {"grpc": {"status": "NOT_FOUND", "statusMessage": "100% vide é"}}},
    {"request": "/shop.Cart/Watch", "response": {"grpc": {"messages": ["CAE=", "", {"base64": "", "delay": "60m"}]}}},
    {"request": "/shop.Cart/Chat", "response": {"grpc": {**ONE, "answerAfter": "firstMessage", "staysOpen": True}}},
    {"request": "/shop.Cart/Greet", "response": {"grpc": {**ONE, "answerAfter": "headers"}}},
    {"request": {"path": "/shop.Cart/Upload", "body": "abc"}, "response": {"grpc": ONE}},
]
STATUS_FAILURES = ["unavailable", "deadline-exceeded", "unauthenticated", "permission-denied", "resource-exhausted"]


class GRPCTests(Case):
    def setUp(self) -> None:
        super().setUp()
        self.write("stubs/a.stubs.json", {"rules": RULES})
        self.write("stubs/cart.bin", "\x08\x02")

    def connect(self) -> grpc.Channel:
        self.serve()
        return self.enterContext(
            grpc.insecure_channel(self.url.removeprefix("http://"), [("grpc.enable_http_proxy", 0)])
        )

    def error_of(self, channel: grpc.Channel, method: str) -> grpc.RpcError:
        with self.assertRaises(grpc.RpcError) as caught:
            channel.unary_unary(f"/shop.Cart/{method}")(b"", timeout=30)
        return caught.exception

    def test_a_call_is_matched_by_its_metadata_and_its_message(self) -> None:
        find = self.connect().unary_unary("/shop.Cart/Find")
        answer, call = find.with_call(b"\x08\x07", metadata=[("user", "ann")], timeout=30)
        self.assertEqual(answer, b"\x08\x02")
        self.assertIn(("a", "1"), call.initial_metadata())
        self.assertIn(("b-bin", b"\xff"), call.trailing_metadata())

    def test_a_status_has_its_text_and_a_miss_its_nearest_rule(self) -> None:
        channel = self.connect()
        error = self.error_of(channel, "Empty")
        self.assertEqual((error.code(), error.details()), (grpc.StatusCode.NOT_FOUND, "100% vide é"))

        miss = self.error_of(channel, "Gte")
        self.assertEqual(miss.code(), grpc.StatusCode.UNIMPLEMENTED)
        self.assertIn("expected /shop.Cart/Get, got /shop.Cart/Gte", miss.details())

    def test_a_client_stream_is_matched_as_a_whole_even_if_it_is_compressed(self) -> None:
        text = "abc" * 1000
        channel = self.connect()
        rule = {"request": {"path": "/shop.Cart/Upload", "body": text}, "response": {"grpc": {"messages": "CAI="}}}
        self.ask("POST", "/_stubd/rules", {"rules": [rule]})

        upload = channel.stream_unary("/shop.Cart/Upload")
        self.assertEqual(upload(iter([b"a", b"bc"]), timeout=30), b"\x08\x01")
        halves = [text[:1500].encode(), text[1500:].encode()]
        self.assertEqual(upload(iter(halves), timeout=30, compression=grpc.Compression.Gzip), b"\x08\x02")

    def test_a_bidirectional_stream_is_answered_before_its_end(self) -> None:
        channel = self.connect()
        for method, messages in {"Chat": [b"a"], "Greet": []}.items():
            with self.subTest(method):
                outgoing: queue.Queue[bytes | None] = queue.Queue()
                self.addCleanup(outgoing.put, None)
                for message in messages:
                    outgoing.put(message)
                call = channel.stream_stream(f"/shop.Cart/{method}")(iter(outgoing.get, None), timeout=30)
                self.assertEqual(next(call), b"\x08\x01")
                call.cancel()

    def test_an_early_answer_sees_one_message_even_if_all_come_at_once(self) -> None:
        self.serve()
        response = {"grpc": {"answerAfter": "firstMessage"}}
        self.ask("POST", "/_stubd/rules", {"rules": [{"request": {"body": "a"}, "response": response}]})

        client = Client(self.url)
        self.addCleanup(client.socket.close)
        stream = client.request("/a.B/C", ("content-type", "application/grpc"), body=b"\0\0\0\0\1a\0\0\0\0\1b")
        self.assertIn(("grpc-status", "0"), client.wait(ResponseReceived, stream).headers)

    def test_a_bidirectional_call_with_no_rule_is_a_miss_when_its_client_leaves(self) -> None:
        outgoing: queue.Queue[None] = queue.Queue()
        self.addCleanup(outgoing.put, None)
        channel = self.connect()
        # The first call opens the connection, so that the second is sent before its deadline.
        channel.unary_unary("/shop.Cart/Get")(b"", timeout=30)
        call = channel.stream_stream("/shop.Cart/Caht")(iter(outgoing.get, None), timeout=1)
        self.assertEqual(call.code(), grpc.StatusCode.DEADLINE_EXCEEDED)

        search = {"request": "/shop.Cart/Caht", "timeout": "20s"}
        self.assertIn(b'"misses":1', self.ask("POST", "/_stubd/journal/search", search)[1])

    def test_a_failure_replaces_the_status_of_a_rule_with_no_messages(self) -> None:
        channel = self.connect()
        response = {"grpc": {}, "failure": "grpc-unavailable"}
        self.ask("POST", "/_stubd/rules", {"rules": [{"request": "/shop.Cart/Get", "response": response}]})
        self.assertEqual(self.error_of(channel, "Get").code(), grpc.StatusCode.UNAVAILABLE)

    def test_a_deadline_ends_a_stream_even_if_the_client_keeps_no_time(self) -> None:
        self.serve()
        headers = ["-H", "Content-Type: application/grpc", "-H", "grpc-timeout: 200m"]
        printed = self.output(
            "curl", "-si", "--http2-prior-knowledge", *headers, "-d", "", self.url + "/shop.Cart/Watch"
        )
        self.assertIn("\0\0\0\0\2\x08\x01\0\0\0\0\0grpc-status: 4", printed)

    def test_a_client_reaches_a_hard_coded_host_over_tls(self) -> None:
        script = (
            "import grpc; channel = grpc.secure_channel('cart.example.test', grpc.ssl_channel_credentials());"
            "print(channel.unary_unary('/shop.Cart/Get')(b'', timeout=30))"
        )
        self.assertEqual(self.output(BINARY, "run", "--", sys.executable, "-c", script), "b'\\x08\\x01'\n")

    def test_a_sweep_adds_both_tables_and_the_client_sees_each_status(self) -> None:
        rows = {row["failure"]: row for row in self.sweep("--", sys.executable, CLIENTS / "cart.py", "Pay", "reports")}
        for name in [*STATUS_FAILURES, "internal"]:
            self.assertEqual(rows[f"grpc-{name}"]["output"].strip(), name.upper().replace("-", "_"))

        unreported = {name: row["verdict"] for name, row in rows.items() if row["verdict"] != "reported"}
        content = ["corrupt-gzip", "malformed-json", "empty-body", "wrong-content-type"]
        # The library sends a call again by itself after a GOAWAY that has left it unprocessed.
        self.assertEqual(unreported, dict.fromkeys(content, "not-applicable") | {"h2-goaway": "recovered"})
        self.assertEqual(len(rows), 36)

    def test_a_hidden_error_is_swallowed(self) -> None:
        verdicts = self.verdicts("--failures", "grpc", "--", sys.executable, CLIENTS / "cart.py", "Get", "hides")
        self.assertEqual(list(verdicts.values()), ["swallowed"] * 7)

    def test_safe_to_repeat_decides_whether_a_retry_is_safe(self) -> None:
        safe, unsafe = (
            self.sweep("--failures", "grpc-unavailable", "--", sys.executable, CLIENTS / "cart.py", method, "retries")[
                0
            ]
            for method in ("Get", "Pay")
        )
        self.assertEqual((safe["verdict"], unsafe["verdict"]), ("recovered", "unsafe-retry"))
        self.assertIn("Every gRPC call is a POST, so safeToRepeat decides", unsafe["explanation"])
