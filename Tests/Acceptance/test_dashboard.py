"""The dashboard, in headless Chromium."""

import http.client
import json
import shutil

from playwright.sync_api import expect, sync_playwright
from support import Case
from websockets.sync.client import connect

RULES = [
    {"request": "GET http://api.test/receipts", "response": {"json": [1], "headers": {"X-Page": "one"}}},
    {"request": "POST http://auth.test/login", "response": {"status": 201}},
    {"request": "GET /held", "response": {"gate": "door"}},
]
expect.set_options(timeout=20_000)


class DashboardTests(Case):
    @classmethod
    def setUpClass(cls) -> None:
        playwright = sync_playwright().start()
        cls.addClassCleanup(playwright.stop)
        cls.browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--no-proxy-server"])
        cls.addClassCleanup(cls.browser.close)

    def setUp(self) -> None:
        super().setUp()
        self.write("stubs/a.stubs.json", '{"rules": [\n' + ",\n".join(map(json.dumps, RULES)) + "]}")
        self.serve()
        context = self.browser.new_context(permissions=["clipboard-read", "clipboard-write"])
        self.addCleanup(context.close)
        self.page, self.problems, self.fetched = context.new_page(), [], []
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", lambda message: "Policy" in message.text and self.problems.append(message.text))
        self.page.on("request", lambda request: self.fetched.append(request.url))
        self.response = self.page.goto(self.url + "/_stubd/")
        self.rows, self.exchange = self.page.locator(".row"), self.page.locator("#exchange")
        expect(self.page.locator("#no-traffic")).to_contain_text(self.url)

    def tearDown(self) -> None:
        self.assertEqual(self.problems, [])

    def press(self, name: str) -> None:
        self.page.get_by_role("button", name=name, exact=True).click()

    def test_a_socket_shows_its_messages_as_text_while_they_come(self) -> None:
        self.ask(
            "POST", "/_stubd/rules", {"rules": [{"request": "/chat", "response": {"webSocket": {"onOpen": "hi"}}}]}
        )
        with connect(self.url.replace("http", "ws") + "/chat", proxy=None) as socket:
            expect(self.rows).to_contain_text(["open, 1 message"])
            self.rows.click()
            socket.send("<b>bold</b>")
            expect(self.exchange).to_contain_text("<b>bold</b>")
        expect(self.rows).to_contain_text(["closed, 2 messages"])

    def test_traffic_comes_live_can_be_filtered_and_opens(self) -> None:
        self.ask("POST", "/login", '{"id": 12345678901234567890}')
        self.ask("GET", "/receipts")
        expect(self.rows).to_contain_text(["/receipts", "/login"])
        self.rows.first.click()
        expect(self.exchange).to_contain_text("X-Page")
        self.page.keyboard.press("/")
        self.page.keyboard.type("post 201")
        expect(self.rows).to_have_count(1)
        self.rows.click()
        expect(self.exchange).to_contain_text('"id": 12345678901234567890')
        with self.page.expect_download() as download:
            self.press("Export HAR")
        self.assertEqual(len(json.loads(download.value.path().read_text())["log"]["entries"]), 2)
        self.ask("POST", "/_stubd/reset")
        expect(self.page.locator("#traffic-count")).to_have_text("0 requests")
        self.assertEqual([url for url in self.fetched if not url.startswith(self.url + "/_stubd/")], [])

    def test_a_held_request_is_updated(self) -> None:
        client = http.client.HTTPConnection(self.url.removeprefix("http://"))
        self.addCleanup(client.close)
        client.request("GET", "/held")
        expect(self.rows).to_contain_text("held at door")
        self.ask("POST", "/_stubd/gates/door/open")
        expect(self.rows.locator("b")).to_have_text("200")

    def test_a_client_that_gives_up_on_a_delay_is_shown(self) -> None:
        self.ask("PUT", "/_stubd/speed", {"delay": "1h"})
        client = http.client.HTTPConnection(self.url.removeprefix("http://"))
        client.request("GET", "/receipts")
        expect(self.rows).to_contain_text("waiting")
        client.close()
        expect(self.rows).to_contain_text("client left")

    def test_a_miss_marks_the_difference_and_offers_a_rule_that_works(self) -> None:
        self.ask("GET", "/reciepts")
        self.rows.click()
        expect(self.exchange.locator(".card").first.locator("mark")).to_have_text(["ei", "ie"])
        self.press("Copy rule")
        expect(self.exchange).to_contain_text("Copied")
        rule = json.loads(self.page.evaluate("navigator.clipboard.readText()"))
        self.ask("POST", "/_stubd/rules", {"rules": [rule]})
        self.assertEqual(self.ask("GET", "/reciepts")[0], 200)

    def test_markup_in_traffic_stays_text(self) -> None:
        markup = "<img/src=x><script>document.title=1</script>"
        self.ask("POST", "/" + markup, markup, {"X-Note": markup})
        self.rows.click()
        expect(self.exchange.locator("pre", has_text=markup).last).to_be_visible()
        expect(self.page.locator("main img, main script")).to_have_count(0)
        policy = self.response.headers["content-security-policy"]
        self.assertIn("default-src 'none'", policy)
        self.assertNotIn("unsafe", policy)

    def test_the_switch_forces_each_scope_and_shows_a_sign(self) -> None:
        sign = self.page.locator("#signs")
        self.page.get_by_label("Force", exact=True).select_option("failure forbidden")
        for scope, statuses in [
            ("everything", [403, 403]),
            ("auth.test", [200, 403]),
            ("GET http://api.test/receipts", [403, 201]),
        ]:
            self.page.get_by_label("on", exact=True).select_option(label=scope)
            self.press("Turn on")
            expect(sign).to_contain_text("Forcing forbidden on")
            self.assertEqual([self.ask("GET", "/receipts")[0], self.ask("POST", "/login")[0]], statuses)
            self.press("Turn off")
            expect(sign).to_be_empty()
        self.page.get_by_label("Force", exact=True).select_option("speed EDGE")
        self.press("Turn on")
        expect(sign).to_contain_text("Forcing EDGE on GET http://api.test/receipts (stubs/a.stubs.json:2)")

    def test_a_save_that_moves_a_rule_does_not_turn_the_switch_to_another(self) -> None:
        self.ask("GET", "/receipts")
        self.rows.click()
        expect(self.exchange).to_contain_text("Force on this rule")
        self.page.get_by_label("on", exact=True).select_option(label="GET http://api.test/receipts")
        self.write("stubs/a.stubs.json", '{"rules": [\n' + ",\n".join(map(json.dumps, RULES[::-1])) + "]}")
        expect(self.page.get_by_label("on", exact=True)).to_have_value("rule stubs/a.stubs.json:4")
        expect(self.exchange).not_to_contain_text("Force on this rule")

    def test_the_keyboard_steps_through_failures_and_requests(self) -> None:
        self.page.get_by_label("Force", exact=True).focus()
        for key in ["Tab", "Tab", "Enter"]:
            self.page.keyboard.press(key)
        expect(self.page.locator("#signs")).to_contain_text("bad-request")
        self.page.keyboard.press("Tab")
        for name, status in [("unauthorized", 401), ("forbidden", 403)]:
            self.page.keyboard.press("Enter")
            expect(self.page.locator("#signs")).to_contain_text(name)
            self.assertEqual(self.ask("GET", "/" + name)[0], status)
        expect(self.rows).to_have_count(2)
        self.page.get_by_role("listbox").press("End")
        expect(self.exchange.locator("h2")).to_have_text("GET /unauthorized")
        self.page.keyboard.press("ArrowUp")
        expect(self.exchange.locator("h2")).to_have_text("GET /forbidden")

    def test_rules_sandboxes_and_faults_are_listed(self) -> None:
        self.ask("GET", "/receipts")
        self.page.get_by_role("link", name="Rules").click()
        expect(self.page.locator("#rule-rows tr").first.locator("td")).to_contain_text(
            ["receipts", "200", "a.stubs.json:2", "1"]
        )
        sandbox = json.loads(self.ask("POST", "/_stubd/sandboxes")[1])
        self.ask("GET", "/inside", url=sandbox["url"])
        self.page.get_by_role("link", name="Sandboxes").click()
        self.page.locator("#sandbox-rows tr", has_text=sandbox["id"]).get_by_role("button").click()
        expect(self.rows).to_contain_text(["/inside"])
        self.ask("DELETE", "/_stubd/sandboxes/" + sandbox["id"])
        expect(self.rows).to_contain_text(["/receipts"])
        self.write("stubs/b.stubs.json", {"rulse": []})
        self.page.get_by_role("link", name="A file has a fault").click()
        expect(self.page.locator("#faults")).to_contain_text('did you mean "rules"?')

    def test_a_full_journal_draws_only_what_is_in_sight(self) -> None:
        self.output("curl", "--silent", self.url + "/receipts?n=[1-10100]")
        expect(self.rows.first).to_contain_text("n=10100")
        expect(self.page.locator("#traffic-count")).to_have_text("10,000 requests")
        self.page.get_by_role("listbox").press("End")
        expect(self.exchange.locator("h2")).to_have_text("GET /receipts?n=101")
        self.assertLess(self.rows.count(), 60)

    def test_it_follows_the_colour_scheme(self) -> None:
        for scheme, colour in [("light", "rgb(255, 255, 255)"), ("dark", "rgb(20, 23, 28)")]:
            self.page.emulate_media(color_scheme=scheme)
            expect(self.page.locator("body")).to_have_css("background-color", colour)

    def test_a_listed_origin_reads_a_failure_with_credentials(self) -> None:
        app = self.url
        self.write("config.json", {"cors": [app]})
        self.serve("--fail", "rate-limited")
        self.page.goto(app + "/receipts")
        seen = self.page.evaluate(
            """async (url) => {
                const options = {method: "PUT", credentials: "include", headers: {"X-Key": "k"}};
                const answer = await fetch(url + "/receipts", options);
                return [answer.status, answer.headers.get("Retry-After"),
                    await fetch(url + "/_stubd/health").then(() => "read", () => "refused")];
            }""",
            self.url,
        )
        self.assertEqual(seen, [429, "1", "refused"])
