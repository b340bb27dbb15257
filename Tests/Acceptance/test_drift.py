"""`stubd drift`, against a service on loopback and against a spec."""

import json
import subprocess
from typing import Any
from xml.etree import ElementTree

from raw_upstream import Call, RawUpstream
from support import BINARY, Case

JSON = b"Content-Type: application/json"


class DriftCase(Case):
    def rules(self, *rules: tuple[object, object]) -> None:
        """Writes each rule on a line of its own, from line 2."""
        lines = [json.dumps({"request": request, "response": response}) for request, response in rules]
        self.write("stubs/a.stubs.json", '{"rules": [\n' + ",\n".join(lines) + "]}")

    def drift(self, *flags: str) -> subprocess.CompletedProcess[str]:
        return self.execute(BINARY, "drift", "--report", "report.json", *flags)

    @property
    def rows(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = json.loads((self.folder / "report.json").read_text())["rules"]
        return rows

    def differences(self, row: int = 0) -> set[str]:
        return {f"{item['kind']} {item.get('path', '')}".strip() for item in self.rows[row]["differences"]}


class ServiceTests(DriftCase):
    def answer_with(self, body: object, status: int = 200) -> str:
        self.service = RawUpstream(self, lambda call: call.answer(json.dumps(body).encode(), JSON, status=status))
        return self.service.url

    def test_shapes_are_compared_and_values_are_not(self) -> None:
        examples: list[tuple[object, object, set[str]]] = [
            ({"a": 1, "b": "x", "c": [True]}, {"a": 2.5, "b": "y", "c": [False, True]}, set()),
            ({"a": 1, "b": {"c d": 1}}, {"b": {}}, {"drift $.a", "drift $.b['c d']"}),
            ({"a": 1}, {"a": "1", "b": 2}, {"drift $.a", "note $.b"}),
            ({"a": "x", "b": None}, {"a": None, "b": "x"}, {"drift $.a", "note $.b"}),
            ([{"a": 1, "b": 1}, {"a": 1}], [{"a": 1}, {"a": [1]}], {"drift $[*].a", "note $[*].b"}),
            ({"a": [{"b": 1}]}, {"a": []}, {"note $.a"}),
            ({"2026-01-01": {"a": 1}}, {"2027-02-02": {"a": 2}}, set()),
            ({"17": {"a": 1}}, {"18": {}}, {"drift $.*.a"}),
            ({"a": 1, "iso_3166_1": "US"}, {"a": 1}, {"drift $.iso_3166_1"}),
            ([1], {"items": [1]}, {"drift $"}),
        ]
        for stub, real, expected in examples:
            with self.subTest(stub=stub):
                self.rules(("GET /a", {"json": stub}))
                result = self.drift("--upstream", self.answer_with(real))
                self.assertEqual(self.differences(), expected)
                self.assertEqual(result.returncode, int(any(item.startswith("drift") for item in expected)))

    def test_it_names_the_rule_the_path_and_the_fixture_in_each_format(self) -> None:
        self.write("stubs/me.json", '{\n "id": 1,\n "<nick>": "a"\n}')
        self.rules(("POST /me", {}), ("GET /me", {"file": "me.json"}))
        result = self.drift("--upstream", self.answer_with({"id": 2}), "--report", "r.xml", "--report", "r.html")

        message = "$['<nick>']: the service no longer has this field (stubs/me.json:3)"
        self.assertIn(f"stubs/a.stubs.json:3: GET /me: drift: {message}\n", result.stdout)
        cases = ElementTree.parse(self.folder / "r.xml").findall(".//testcase")
        self.assertEqual([[child.tag for child in case] for case in cases], [["skipped"], ["failure"]])
        self.assertIn("&#60;nick&#62;", (self.folder / "r.html").read_text())

    def test_a_status_may_be_that_of_any_step_of_a_sequence(self) -> None:
        steps = ["server-error", {"status": 202}, {"json": {}}]
        self.write("stubs/a.stubs.json", {"rules": [{"request": "GET /job", "responses": steps}]})
        codes = [self.drift("--upstream", self.answer_with({}, status)).returncode for status in (200, 202, 404, 500)]
        self.assertEqual(codes, [0, 0, 1, 1])

    def test_it_sends_only_get_and_lists_the_rest(self) -> None:
        self.rules(
            ("DELETE /a", {}),
            ("GET /b/{id}", {}),
            ("GET /c/**", {}),
            ("GET /d", "timeout"),
            ("GET /socket", {"webSocket": {}}),
            ("/shop.Cart/Get", {"grpc": {}}),
            ({"path": "/e", "headers": {"X-A": {"prefix": "a"}}}, {}),
            ("/f?q=a b", {}),
            ({"path": "/g/{user}", "query": {"key": {"absent": False}}}, {}),
        )
        result = self.drift("--upstream", self.answer_with({}) + "/v1", "--param", "user=a/b", "--param", "key=k")

        lines = [call.head.split(b" HTTP")[0] for call in self.service.calls]
        self.assertEqual(lines, [b"GET /v1/f?q=a%20b", b"GET /v1/g/a%2Fb?key=k"])
        self.assertEqual([row["outcome"] for row in self.rows], ["unchecked"] * 7 + ["same"] * 2)
        self.assertEqual((result.returncode, result.stdout.count("not checked: ")), (0, 7))

    def test_a_recorded_rule_is_sent_as_its_client_sent_it(self) -> None:
        self.rules(
            ({"path": "/%3Aa/%2A", "query": {"wsdl": ""}, "extras": {"query": ["nonce"]}}, {"status": 400}),
            ({"path": "/b", "extras": {"query": ["signature"]}}, {}),
            ({"path": "/c", "headers": {"X-HTTP-Method-Override": "DELETE"}}, {}),
        )
        self.drift("--upstream", self.answer_with({}, 400), "--param", "nonce=n")

        self.assertEqual([call.target for call in self.service.calls], ["/:a/*?wsdl&nonce=n", "/b"])
        self.assertEqual([row["outcome"] for row in self.rows], ["same", "unchecked", "unchecked"])

    def test_a_tag_in_a_template_stands_for_any_type(self) -> None:
        self.rules(("GET /a", {"json": {"n": "{{= request.query.n}}", "s": "x"}, "template": True}))
        self.drift("--upstream", self.answer_with({"n": 1, "s": 1}))
        self.assertEqual(self.differences(), {"drift $.s"})

    def test_a_run_that_checks_nothing_or_gets_no_answer_fails(self) -> None:
        self.rules(("POST /a", {}))
        self.assertEqual(self.drift("--upstream", self.answer_with({})).returncode, 1)

        self.rules(*[(f"GET /{number}", {}) for number in range(4)])
        self.assertEqual(self.drift("--upstream", RawUpstream(self, Call.hang_up).url).returncode, 1)
        self.assertEqual([row["outcome"] for row in self.rows], ["error"] * 3 + ["unchecked"])

    def test_credentials_are_sent_where_they_belong_and_never_shown(self) -> None:
        def answer(call: Call) -> None:
            is_known = b"Authorization: Bearer hunter-two\r\n" in call.head
            call.answer(b'{"hunter-two": 1}', JSON, status=200 if is_known else 401)

        service = RawUpstream(self, answer)
        self.rules(
            ({"path": "/me", "headers": {"Authorization": "Bearer made-up"}}, {"json": {}}),
            ("GET /me", {"status": 401}),
        )
        flags = ["--upstream", service.url, "--report", "r.xml", "--report", "r.html"]
        results = [
            self.drift(*flags, "--header", "Authorization: Bearer hunter-two"),
            self.drift(*flags, "--header", "Bearer hunter-two"),
            self.drift(*flags, "--header", "X-Key:", "hunter-two"),
        ]

        self.assertEqual([result.returncode for result in results], [0, 2, 2])
        self.assertEqual(self.differences(), {"note $.REDACTED"})
        reports = [(self.folder / name).read_text() for name in ("report.json", "r.xml", "r.html")]
        self.assertNotIn("hunter", "".join(reports + [result.stdout + result.stderr for result in results]))

    def test_the_rules_of_another_host_are_not_sent(self) -> None:
        self.rules(("GET https://a.test/a", {}), ("GET https://b.test/b", {}))
        self.drift("--upstream", "b.test=" + self.answer_with({}))
        self.assertEqual([call.target for call in self.service.calls], ["/b"])


class SpecTests(DriftCase):
    def setUp(self) -> None:
        super().setUp()
        user = {
            "type": "object",
            "required": ["id", "password"],
            "properties": {
                "id": {"type": "integer"},
                "password": {"type": "string", "writeOnly": True},
                "mail": {"type": "string", "pattern": "@", "nullable": True},
                "role": {"enum": ["admin"]},
                "extra": {"type": "object"},
                "friends": {"type": "array", "items": {"$ref": "#/components/schemas/User"}},
                "pet": {"oneOf": [{"type": "string"}, {"properties": {"age": {"type": "number"}}}]},
            },
        }
        content = {"application/json": {"schema": {"allOf": [{"$ref": "#/components/schemas/User"}]}}}
        operation = {"responses": {"200": {"content": content}, "4XX": {"description": "no"}}}
        self.write(
            "spec.json",
            {
                "openapi": "3.0.3",
                "servers": [{"url": "https://a.test/v1"}],
                "paths": {"/users/{id}": {"get": operation, "put": operation}},
                "components": {"schemas": {"User": user}},
            },
        )

    def test_a_body_is_held_against_its_schema(self) -> None:
        examples: list[tuple[object, set[str]]] = [
            ({"id": 1, "mail": None, "extra": {"any": 1}, "pet": "cat", "role": "admin"}, set()),
            ({"id": 1, "mail": "REDACTED"}, {"note $.mail"}),
            ({"id": 1.5, "role": "king", "nick": "a"}, {"drift $.id", "drift $.role", "drift $.nick"}),
            ({"id": 1, "friends": [{"id": "1"}, {}]}, {"drift $.friends[*].id", "note $.friends[*]"}),
            ({"id": 1, "pet": {"age": "old"}}, {"drift $.pet.age"}),
            ([], {"drift $"}),
        ]
        self.rules(*[(f"PUT /v1/users/{index}", {"json": body}) for index, (body, _) in enumerate(examples)])

        self.assertEqual(self.drift("--openapi", "spec.json").returncode, 1)
        for index, (body, expected) in enumerate(examples):
            self.assertEqual(self.differences(index) - {"note $"}, expected, body)

    def test_a_rule_must_have_a_path_a_method_and_a_status_of_the_spec(self) -> None:
        self.rules(
            ("GET /users/{name}", {"json": {"id": 1}}),
            ("/v1/users/7", {"status": 404}),
            ("GET /people/7", {}),
            ("DELETE /users/7", {}),
            ("GET /users/8", {"status": 201}),
            ("GET /users/9", {"body": "text"}),
            ("GET /users/10", "server-error"),
        )
        self.drift("--openapi", "spec.json")
        self.assertEqual([row["outcome"] for row in self.rows], ["same"] * 2 + ["drifted"] * 4 + ["unchecked"])

    def test_a_field_may_be_named_outside_properties(self) -> None:
        only_a = {"properties": {"a": {"enum": ["x"]}}}
        closed = {"additionalProperties": False}
        examples: list[tuple[object, str]] = [
            (only_a, "drifted"),
            (only_a | {"required": ["b"]}, "same"),
            (only_a | {"if": {}, "then": {"properties": {"b": {}}}}, "same"),
            (only_a | {"unevaluatedProperties": True}, "same"),
            ({"oneOf": [only_a | closed, {"properties": {"b": {}}} | closed]}, "drifted"),
        ]
        paths = {
            f"/{index}/me": {"get": {"responses": {"200": {"content": {"application/json": {"schema": schema}}}}}}
            for index, (schema, _) in enumerate(examples)
        }
        self.write("spec.json", {"openapi": "3.1.0", "paths": paths})
        self.rules(*[(f"GET /{index}/*", {"json": {"a": "REDACTED", "b": 1}}) for index in range(len(examples))])

        self.drift("--openapi", "spec.json")
        self.assertEqual([row["outcome"] for row in self.rows], [outcome for _, outcome in examples])

    def test_a_spec_that_cannot_be_read_is_an_error_and_no_drift(self) -> None:
        self.rules(("GET /a", {}))
        self.write("broken.json", {"openapi": "3.0.3", "paths": {"/a": {"$ref": "#/gone"}}})
        for name in ("broken.json", "stubs/a.stubs.json", "missing.json"):
            result = self.drift("--openapi", name)
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertIn(name, result.stderr)
