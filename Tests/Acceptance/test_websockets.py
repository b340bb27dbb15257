"""Python's `websockets` and Chromium are served and swept."""

import ssl
import sys

from support import BINARY, CLIENTS, Case
from websockets import ConnectionClosedError
from websockets.sync.client import connect

CHAT = {"onOpen": ["hello"], "replies": [{"message": {"regex": ".*(ping|order).*"}, "send": ["pong"]}]}
RULES = [
    {"request": {"path": ["/chat", "/chat/{room}"]}, "response": {"webSocket": CHAT}},
    {"request": "GET /feed", "response": {"webSocket": {"onOpen": ["1", "2", {"close": 1000}]}}},
    {"request": "GET /files", "response": {"webSocket": {"onOpen": [{"file": "a.json"}, {"file": "a.bin"}]}}},
]
TABLE = ["ws-drop", "ws-going-away", "ws-server-error", "ws-silent", "ws-bad-frame"]


class WebSocketTests(Case):
    def setUp(self) -> None:
        super().setUp()
        self.write("stubs/a.stubs.json", {"rules": RULES})
        self.write("stubs/a.json", "\ufeff[1]")
        self.write("stubs/a.bin", "abc")

    def verdicts_of(self, client: str, *flags: str) -> dict[str, str]:
        return self.verdicts(*flags, "--", sys.executable, CLIENTS / "chat.py", client)

    def test_a_socket_works_over_tls_and_through_the_proxy_and_can_be_dropped(self) -> None:
        self.serve()
        tls = ssl.create_default_context(cafile=self.output(BINARY, "ca", "--path").strip())
        routes = {self.url.replace("http", "wss"): None, "wss://chat.example.test": self.url}
        for origin, proxy in routes.items():
            with self.subTest(origin), connect(origin + "/chat", ssl=tls, proxy=proxy, max_size=None) as socket:
                self.assertEqual(socket.recv(30), "hello")
                socket.send("ping" + "x" * 3_000_000)
                self.assertEqual(socket.recv(30), "pong")
                self.ask("POST", "/_stubd/websockets/send", {"messages": "y" * 5_000_000})
                self.assertEqual(len(socket.recv(30)), 5_000_000)

                self.ask("POST", "/_stubd/websockets/drop")
                self.assertRaises(ConnectionClosedError, socket.recv, 30)

    def test_a_fixture_is_text_or_binary_by_its_extension(self) -> None:
        self.serve()
        with connect(self.url.replace("http", "ws") + "/files", proxy=None) as socket:
            self.assertEqual([socket.recv(30), socket.recv(30)], ["[1]", b"abc"])

    def test_a_sweep_that_names_no_failures_adds_the_table(self) -> None:
        verdicts = self.verdicts_of("reports")
        self.assertEqual([verdicts[name] for name in TABLE], ["reported"] * 5)
        self.assertEqual(verdicts["captive-portal"], "reported")
        self.assertEqual(verdicts["truncated-body"], "not-applicable")
        # The library follows a redirect.
        self.assertEqual(verdicts.pop("redirect-loop"), "recovered")
        self.assertEqual(set(verdicts.values()), {"reported", "not-applicable"})
        self.assertNotIn("h2-goaway", verdicts)

    def test_each_client_gets_the_verdict_for_what_it_did(self) -> None:
        expected = {
            "hides_errors": "swallowed",
            "reconnects": "recovered",
            "loses_a_question": "swallowed",
            "takes_any_end_for_the_feeds": "swallowed",
        }
        for client, verdict in expected.items():
            with self.subTest(client):
                verdicts = self.verdicts_of(client, "--failures", "server-error,websocket")
                self.assertEqual(verdicts, dict.fromkeys(["server-error", *TABLE], verdict))

    def test_a_reconnection_is_told_by_its_socket_and_its_messages(self) -> None:
        expected = {
            "hides_errors_in_a_new_room": ["swallowed"],
            "reconnects_to_a_new_room": ["recovered"],
            "reopens_the_wrong_room": ["reported", "swallowed"],
            "skips_a_heartbeat": ["undecided"],
        }
        for client, verdicts in expected.items():
            with self.subTest(client):
                rows = self.sweep("--failures", "ws-drop", "--", sys.executable, CLIENTS / "chat.py", client)
                self.assertEqual([row["verdict"] for row in rows], verdicts)

    def test_a_client_that_needs_only_the_greeting_cannot_be_judged(self) -> None:
        self.assertEqual(
            self.verdicts_of("needs_only_the_greeting", "--failures", "ws-silent"), {"ws-silent": "not-applicable"}
        )

    def test_a_client_with_no_timeout_hangs_on_silence(self) -> None:
        flags = ["--failures", "ws-silent", "--timeout", "5s"]
        self.assertEqual(self.verdicts_of("waits_for_ever", *flags), {"ws-silent": "hung"})

    def test_reconnecting_with_no_pause_is_a_storm(self) -> None:
        flags = ["--failures", "ws-going-away", "--persistent"]
        self.assertEqual(self.verdicts_of("never_pauses", *flags), {"ws-going-away": "retry-storm"})

    def test_chromium_sees_each_failure_and_recovers(self) -> None:
        page = [sys.executable, CLIENTS / "chat_in_chromium.py", "2"]
        rows = self.sweep("--failures", "websocket", "--jobs", "1", "--", *page)
        seen = ["closed with 1006", "closed with 1001", "closed with 1011", "silence", "closed with 1006"]
        self.assertEqual([row["output"].strip() for row in rows], [f"{first}, pong" for first in seen])
        self.assertEqual([row["verdict"] for row in rows], ["recovered"] * 5)
