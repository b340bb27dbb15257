"""The schemas and the OpenAPI description say what the binary does."""

import json
import re
import subprocess
from typing import Any

from jsonschema import Draft7Validator, Draft202012Validator
from openapi_spec_validator import validate
from support import BINARY, CHECKOUT, Case
from websockets.sync.client import connect

UNKNOWN = {"zzzzzzzzzzzzzzzzzzzz": 1}


def rule(request: object = "/a", response: object = None, **more: object) -> dict[str, Any]:
    return {"rules": [{"request": request, "response": response or {}, **more}]}


# A file that has an object of each definition, with a key that none takes.
PROBES = {
    "rules": {
        None: UNKNOWN,
        "rule": rule(**UNKNOWN),
        "requestObject": rule(UNKNOWN),
        "conditionObject": rule({"body": UNKNOWN}),
        "partObject": rule({"multipart": {"a": {"content": "b", **UNKNOWN}}}),
        "extras": rule({"extras": UNKNOWN}),
        "jsonLike": rule({"jsonLike": UNKNOWN}),
        "graphQL": rule({"graphQL": UNKNOWN}),
        "xmlObject": rule({"xml": UNKNOWN}),
        "xPathObject": rule({"xPath": {"expression": "/a", **UNKNOWN}}),
        "momentObject": rule({"body": {"before": UNKNOWN}}),
        "prefers": rule({"body": {"prefers": UNKNOWN}}),
        "responseObject": rule(response=UNKNOWN),
        "piece": rule(response={"pieces": [UNKNOWN]}),
        "event": rule(response={"events": [UNKNOWN]}),
        "webSocket": rule(response={"webSocket": UNKNOWN}),
        "reply": rule(response={"webSocket": {"replies": [UNKNOWN]}}),
        "socketMessage": rule(response={"webSocket": {"onOpen": [{"body": "a", **UNKNOWN}]}}),
        "grpc": rule(response={"grpc": UNKNOWN}),
        "grpcMessage": rule(response={"grpc": {"messages": [{"base64": "", **UNKNOWN}]}}),
        "template": rule(response={"template": UNKNOWN}),
        "randomDelay": rule(response={"randomDelay": UNKNOWN}),
        "dribble": rule(response={"dribble": UNKNOWN}),
    },
    "config": {None: UNKNOWN, "limits": {"limits": UNKNOWN}, "acceptance": {"accept": [UNKNOWN]}},
}


def offered_keys(message: str) -> set[str]:
    return set(re.findall(r'"([^"]+)"', re.search(r"unknown key .*?; use (.*)", message)[1]))


class SchemaTests(Case):
    def schema(self, name: str) -> Any:
        return json.loads(self.output(BINARY, "schema", name))

    def check(self, name: str, content: object) -> subprocess.CompletedProcess[str]:
        self.write("probe.json", content)
        return self.execute(BINARY, "check", "--config" if name == "config" else "--stubs", "probe.json")

    def test_each_object_has_just_the_keys_that_are_read(self) -> None:
        probed = {definition for probes in PROBES.values() for definition in probes if definition}
        self.assertEqual(
            probed, {key for key, value in self.schema("config")["definitions"].items() if "properties" in value}
        )
        for name, probes in PROBES.items():
            schema = self.schema(name)
            Draft7Validator.check_schema(schema)
            for definition, content in probes.items():
                with self.subTest(name=name, definition=definition):
                    described = schema["definitions"][definition] if definition else schema
                    self.assertEqual(set(described["properties"]), offered_keys(self.check(name, content).stderr))

    def test_the_shipped_files_and_those_of_init_fit(self) -> None:
        self.output(BINARY, "init")
        rules, config = Draft7Validator(self.schema("rules")), Draft7Validator(self.schema("config"))
        for file in [*CHECKOUT.glob("stubs/*/*.stubs.json"), self.folder / "stubs/api.stubs.json"]:
            rules.validate(json.loads(file.read_text()))
        for file in [CHECKOUT / "config.json", self.folder / "config.json"]:
            config.validate(json.loads(file.read_text()))

    def test_the_schemas_and_the_binary_agree_on_values(self) -> None:
        samples = {
            "rules": [
                *[rule(response={"status": status}) for status in [200, "404", 999, 199, 1000, "ok", None]],
                *[rule(response={"delay": delay}) for delay in ["1.5s", "2m", 0, 200, "200", "soon"]],
                *[
                    rule(response={"template": {"escape": how}})
                    for how in ["json", "json-strings", "html", "none", "xml"]
                ],
                *[
                    rule({"query": {"a": value}})
                    for value in ["1", 1, ["1", "2"], [], {}, {"absent": True}, {"prefix": "a", "suffix": "b"}, None]
                ],
                *[rule(response={"headers": {"A": value}}) for value in ["1", 1, ["1", "2"], None, {}]],
                *[rule(response={"grpc": {"status": status}}) for status in ["NOT_FOUND", 16, 17, "GONE"]],
                *[
                    rule(response={"webSocket": {"replies": [{"message": condition, "send": "a"}]}})
                    for condition in ["a", {"json": [1]}, {"jsonContains": {}}, {"prefix": "a"}, {"type": "a"}]
                ],
                rule(responses=[{}]),
                rule(state={"a": [None, "1"]}),
                rule(priority=1.5),
                rule(safeToRepeat=True),
                rule(safeToRepeat="yes"),
                {"rules": [{"request": "/a"}]},
                {},
            ],
            "config": [
                {},
                {"port": 65536},
                {"port": "80"},
                {"cors": "http://a.test"},
                {"cors": [1]},
                {"watch": "no"},
                {"version": 2},
                {"limits": {"bodyBytes": "1MiB", "jsonDepth": 16}},
                {"limits": {"jsonDepth": 15}},
                {"thorough": True, "volatile": ["at", "$.meta.sentAt"], "idempotencyKeys": "X-Request-Id"},
                {"thorough": "yes"},
                {"volatile": [""]},
                {"idempotencyKeys": [1]},
                {"errorBody": {"error": {"type": "{{failure}}"}}},
                {"failures": {"gone": {"status": 410}}},
                {"upstreams": {"a.test": "http://127.0.0.1:1"}},
                *[
                    {"accept": [{"verdict": verdict, "reason": "r"}]}
                    for verdict in ["swallowed", "rejected-key", "undecided", "retry-storm", "reported"]
                ],
            ],
        }
        for name, contents in samples.items():
            validator = Draft7Validator(self.schema(name))
            for content in contents:
                with self.subTest(content=content):
                    self.assertEqual(validator.is_valid(content), self.check(name, content).returncode == 0)

    def test_each_operation_answers_as_it_is_described(self) -> None:
        self.write(
            "stubs/a.stubs.json",
            {
                "rules": [
                    {"request": "/a", "response": {"json": 1}},
                    {"request": "/g", "response": {"gate": "g"}},
                    {"request": "/socket", "response": {"webSocket": {"onOpen": ["a", {"base64": "AA=="}]}}},
                ]
            },
        )
        self.serve()
        api = json.loads(self.ask("GET", "/_stubd/openapi.json")[1])
        validate(api)
        bodies = {
            "addRules": rule(),
            "forceFailure": {"failure": "forbidden", "host": "a.test", "times": 9},
            "forceSpeed": {"bandwidth": "3g"},
            "changeState": {"a": "1"},
            "searchJournal": {"withAnswers": True},
            "sendOnWebSockets": {"messages": ["a"]},
        }
        for path, item in api["paths"].items():
            for method, operation in item.items():
                if method in ["get", "put", "post", "delete"]:
                    with self.subTest(method=method, path=path):
                        body = bodies.get(operation["operationId"].removesuffix("InSandbox"))
                        self.try_operation(api, method.upper(), path, operation, body)

    def try_operation(
        self, api: dict[str, Any], method: str, path: str, operation: dict[str, Any], body: object
    ) -> None:
        sandbox = json.loads(self.ask("POST", "/_stubd/sandboxes")[1])
        home, url = (
            (f"/_stubd/sandboxes/{sandbox['id']}/", sandbox["url"]) if "{sandbox}" in path else ("/_stubd/", None)
        )
        added = json.loads(self.ask("POST", home + "rules", rule("/b"))[1])["ids"][0]
        self.ask("PUT", home + "failure", {"failure": "forbidden", "request": "/b"})
        self.ask("PUT", home + "speed", {"delay": "1ms", "host": "a.test"})
        for target in ["/a", "/b", "/miss"]:
            self.ask("GET", target, url=url)
        socket = self.enterContext(connect((url or self.url).replace("http", "ws") + "/socket", proxy=None))
        self.assertEqual(socket.recv(timeout=30), "a")
        target = path.format(sandbox=sandbox["id"], rule=added, gate="g", number=1, name="rules.schema.json")

        def schema_of(part: dict[str, Any]) -> Any:
            return part.get("content", {}).get("application/json", {}).get("schema")

        def conform(value: object, schema: dict[str, Any]) -> None:
            Draft202012Validator({**schema, "components": api["components"]}).validate(value)

        if schema := schema_of(operation.get("requestBody", {})):
            conform(body or {}, schema)
            described = api["components"]["schemas"].get(schema.get("$ref", "").split("/")[-1], {})
            if "properties" in described:
                error = json.loads(self.ask(method, target, UNKNOWN)[1])
                conform(error, schema_of(api["components"]["responses"]["error"]))
                self.assertEqual(set(described["properties"]), offered_keys(error["error"]))
        status, content = self.ask(method, target, body)
        self.assertIn(str(status), operation["responses"], content)
        if schema := schema_of(operation["responses"][str(status)]):
            conform(json.loads(content), schema)
