"""`--wiremock-admin`, driven by WireMock's own Python client and by plain HTTP."""

import json
import subprocess
from typing import Any

from support import BINARY, Case
from wiremock.client import Mapping, MappingRequest, MappingResponse, Mappings, Requests, Scenarios
from wiremock.constants import Config
from wiremock.resources.near_misses import NearMissMatchPatternRequest


def mapping(url: str, body: str, **more: Any) -> Mapping:
    request = MappingRequest(method="GET", url=url)
    return Mapping(request=request, response=MappingResponse(status=200, body=body), **more)


class WireMockAdminTests(Case):
    def setUp(self) -> None:
        super().setUp()
        self.write("stubs/mappings/a.json", {"request": {"url": "/file"}, "response": {"body": "file"}})
        self.serve("--stubs", "stubs", "--wiremock-admin")
        Config.base_url = self.url + "/__admin"

    def admin(self, method: str, route: str, body: object = None) -> Any:
        status, content = self.ask(method, "/__admin/" + route, body)
        self.assertLess(status, 300, content)
        return json.loads(content or "null")

    def test_the_client_adds_lists_and_removes_mappings(self) -> None:
        added = Mappings.create_mapping(mapping("/a", "one"))
        self.assertEqual(self.ask("GET", "/a"), (200, b"one"))
        self.assertEqual([item.request.url for item in Mappings.retrieve_all_mappings().mappings], ["/a", "/file"])

        Mappings.delete_mapping(added.id)
        self.assertEqual(self.ask("GET", "/a")[0], 404)
        Mappings.delete_all_mappings()
        self.assertEqual(self.ask("GET", "/file")[0], 404)
        Mappings.reset_mappings()
        self.assertEqual(self.admin("GET", "requests")["requests"], [])
        self.assertEqual(self.ask("GET", "/file"), (200, b"file"))

    def test_the_client_counts_and_finds_requests(self) -> None:
        for target in ("/file", "/file", "/gone"):
            self.ask("GET", target)

        pattern = NearMissMatchPatternRequest(method="GET", url="/file")
        self.assertEqual(Requests.get_matching_request_count(pattern).count, 2)
        self.assertEqual([item.url for item in Requests.get_unmatched_requests().requests], ["/gone"])
        self.assertEqual(len(self.admin("GET", "requests?since=2020-01-01T00:00:00.000Z")["requests"]), 3)
        Requests.reset_request_journal()
        self.assertEqual(Requests.get_matching_request_count(pattern).count, 0)

    def test_a_scenario_moves_on_and_is_reset(self) -> None:
        first_step = {"required_scenario_state": "Started", "new_scenario_state": "b"}
        Mappings.create_mapping(mapping("/a", "1", scenario_name="s", **first_step))
        Mappings.create_mapping(mapping("/a", "2", scenario_name="s", required_scenario_state="b"))

        self.assertEqual([self.ask("GET", "/a")[1] for _ in range(2)], [b"1", b"2"])
        Scenarios.reset_all_scenarios()
        self.assertEqual(self.ask("GET", "/a")[1], b"1")

    def test_an_edit_keeps_the_order_and_a_removal_takes_one_mapping(self) -> None:
        older, newer = (self.admin("POST", "mappings", mapping("/a", body).get_json_data()) for body in "12")
        self.admin("PUT", "mappings/" + older["id"], mapping("/a", "edited").get_json_data())
        self.assertEqual(self.ask("GET", "/a")[1], b"2")

        self.admin("POST", "mappings/remove", newer)
        self.assertEqual(self.ask("GET", "/a")[1], b"edited")
        events = self.admin("GET", "requests")["requests"]
        self.assertEqual([event["stubMapping"]["id"] for event in events], [older["id"], newer["id"]])

    def test_an_import_overwrites_by_id(self) -> None:
        from_file = self.admin("GET", "mappings")["mappings"][0]
        added = self.admin("POST", "mappings", mapping("/a", "old").get_json_data())
        edits = [item | {"response": {"body": "new"}} for item in (from_file, added)]
        self.admin("POST", "mappings/import", {"mappings": edits})

        self.assertEqual([self.ask("GET", target)[1] for target in ("/file", "/a")], [b"new", b"new"])
        self.assertEqual(self.admin("GET", "mappings")["meta"]["total"], 2)

    def test_a_removed_mapping_stays_away_when_its_file_is_saved(self) -> None:
        daemon = self.start(BINARY, "--port", "0", "--stubs", "stubs", "--wiremock-admin", stderr=subprocess.PIPE)
        self.admin("DELETE", "mappings")

        self.write("stubs/mappings/a.json", "\n" + (self.folder / "stubs/mappings/a.json").read_text())
        self.assertTrue(any("reloaded" in line for line in daemon.stderr or []))
        self.assertEqual(self.ask("GET", "/file")[0], 404)

    def test_what_is_not_supported_says_so(self) -> None:
        status, content = self.ask("POST", "/__admin/recordings/start", {})
        self.assertEqual((status, b"is not supported" in content), (501, True))
        status, content = self.ask("POST", "/__admin/mappings", {"response": {"proxyBaseUrl": "http://a.test"}})
        self.assertEqual((status, b"proxyBaseUrl" in content), (422, True))

    def test_a_web_page_cannot_use_it(self) -> None:
        body = mapping("/a", "1").get_json_data()
        for headers in ({"Content-Type": "text/plain"}, {"Host": "a.test"}):
            self.assertGreaterEqual(self.ask("POST", "/__admin/mappings", body, headers)[0], 400)
        self.assertEqual(self.ask("GET", "/a")[0], 404)

    def test_a_count_from_an_incomplete_journal_is_an_error(self) -> None:
        self.write("config.json", {"wiremockAdmin": True, "limits": {"journalEntries": 1}})
        self.serve("--config", "config.json")
        for target in ("/file", "/other"):
            self.ask("GET", target)

        status, content = self.ask("POST", "/__admin/requests/count", {"url": "/file"})
        self.assertEqual((status >= 400, b"limits.journalEntries" in content), (True, True))

    def test_it_is_off_unless_asked_for(self) -> None:
        self.start(BINARY, "--port", "0", "--quiet", "--stubs", "stubs")
        self.assertEqual(self.ask("GET", "/__admin/mappings")[0], 404)
