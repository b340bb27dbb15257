"""`connect-timeout`, as a plain socket and curl see it."""

import json
import select
import socket
from urllib.parse import urlsplit

from support import Case


class ConnectTimeoutTests(Case):
    def setUp(self) -> None:
        super().setUp()
        self.write("stubs/a.stubs.json", {"rules": [{"request": "/a", "response": {"body": "a"}}]})

    def test_a_connection_waits_until_the_failure_is_cleared(self) -> None:
        self.serve()
        sandbox = json.loads(self.ask("POST", "/_stubd/sandboxes", {"failure": "connect-timeout"})[1])
        route = f"/_stubd/sandboxes/{sandbox['id']}/failure"

        for earlier in ("connect-timeout", "no-connection", "timeout"):
            with self.subTest(earlier), socket.socket() as client:
                for failure in (earlier, "connect-timeout"):
                    self.ask("PUT", route, {"failure": failure})
                client.setblocking(False)
                client.connect_ex(("127.0.0.1", urlsplit(sandbox["url"]).port))
                self.assertEqual(select.select([], [client], [], 0.3)[1], [], "it was accepted or refused")

                self.ask("DELETE", route)
                self.assertEqual(select.select([], [client], [], 30)[1], [client])
                client.settimeout(30)
                client.sendall(b"GET /a HTTP/1.0\r\n\r\n")
                self.assertTrue(client.recv(100).startswith(b"HTTP/1.1 200"))

    def test_it_is_refused_on_the_main_port(self) -> None:
        self.serve()
        self.assertEqual(self.ask("PUT", "/_stubd/failure", {"failure": "connect-timeout"})[0], 400)
        self.assertEqual(self.ask("GET", "/a"), (200, b"a"))

    def test_a_config_may_have_its_own_failure_of_that_name(self) -> None:
        self.write("config.json", {"failures": {"connect-timeout": {"status": 599}}})
        self.write("stubs/b.stubs.json", {"rules": [{"request": "/b", "response": "connect-timeout"}]})
        self.serve()

        self.assertEqual(self.ask("GET", "/b")[0], 599)
        self.ask("PUT", "/_stubd/failure", {"failure": "connect-timeout"})
        self.assertEqual(self.ask("GET", "/a")[0], 599)

    def test_a_sweep_judges_what_a_client_does_about_it(self) -> None:
        fetch = "curl -s --connect-timeout 1 http://api.example.test/a"
        for script, verdict in ((fetch, "reported"), (fetch + " || true", "swallowed")):
            rows = self.sweep("--failures", "connect-timeout", "--", "sh", "-c", script)
            self.assertEqual([(row["failure"], row["verdict"]) for row in rows], [("connect-timeout", verdict)])
