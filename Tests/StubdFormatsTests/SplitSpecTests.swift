import StubdCore
import StubdFormats
import TestSupport
import Testing

/// OpenAPI as large services write it: in many files, or as Swagger 2.
@Suite struct SplitSpecTests {
    private func spec(_ paths: String, more: String = "") -> String {
        #"{"openapi": "3.0.3", "paths": {\#(paths)}\#(more)}"#
    }

    private func item(_ media: String) -> String {
        #"{"get": {"responses": {"200": {"content": {"application/json": \#(media)}}}}}"#
    }

    @Test func aReferenceStartsFromTheFileInWhichItStands() throws {
        let served = try Served([
            "api.json": spec(#""/a": {"$ref": "paths/a%20b.json"}, "/b": {"$ref": "paths/b.json#/x"}"#),
            "paths/a b.json": item(#"{"schema": {"$ref": "../models.json#/A"}}"#),
            "paths/b.json": #"{"x": \#(item(#"{"examples": {"one": {"externalValue": "one.json"}}}"#))}"#,
            "paths/one.json": #"{"request": {"url": "/no"}, "response": {"status": 200}}"#,
            "models.json": ##"{"A": {"properties": {"n": {"$ref": "#/N"}}}, "N": {"const": 7}}"##,
        ])

        #expect(served.text("GET /a") == #"{"n":7}"#)
        #expect(served.text("GET /b")?.contains("/no") == true)
        #expect(served.reply("GET /no") == nil)
        #expect(served.warnings + served.errors == [])
    }

    @Test(arguments: [
        ("../outside.json", "outside"), ("https://a.test/a.json", "fetches nothing"), ("gone.json", "gone.json"),
        ("loop.json", "in a circle"),
    ])
    func aReferenceThatCannotBeFollowedLeavesOutItsOperation(reference: String, cause: String) throws {
        let files = [
            "stubs/api.json": spec(#""/ok": {"get": {}}, "/a": {"$ref": "\#(reference)"}"#),
            "stubs/loop.json": #"{"$ref": "loop.json"}"#, "outside.json": item(#"{"example": 1}"#),
        ]
        let served = try Served(files, path: "stubs")

        #expect(served.reply("GET /a") == nil)
        #expect(served.reply("GET /ok")?.status == 200)
        #expect((served.warnings + served.errors).first?.contains(cause) == true)
    }

    @Test func aPartIsWatched() throws {
        let folder = try TemporaryFolder([
            "api.json": spec(#""/a": {"$ref": "a.json"}"#), "a.json": item(#"{"example": 1}"#),
        ])
        let setup = try Setup(configPath: nil, stubs: ["api.json"], base: Location(folder.path, from: nil))

        try folder.write("a.json", item(#"{"example": 22}"#).bytes)

        #expect(setup.stamps.retaken != setup.stamps)
        #expect(setup.reloaded().files[0].rules[0].rule.responses[0].body.content == "22".bytes)
    }

    @Test func aSpecThatLendsASchemaIsServedAndOneThatLendsAPathIsNot() throws {
        let borrowing = item(#"{"schema": {"$ref": "b.json#/x-n"}}"#)
        let served = try Served([
            "a.json": spec(#""/a": \#(borrowing), "/v2/c": {"$ref": "c.json#/paths/~1c"}"#),
            "b.json": spec(#""/b": \#(item(#"{"example": 2}"#))"#, more: #", "x-n": {"const": 1}"#),
            "c.json": spec(#""/c": \#(item(#"{"example": 3}"#))"#),
        ])
        #expect(["/a", "/b", "/v2/c", "/c"].map { served.text("GET " + $0) } == ["1", "2", "3", nil])
    }

    @Test func swaggerIsServed() throws {
        let served = try Served([
            "api.json": """
            {"swagger": "2.0", "host": "a.test", "basePath": "/v1", "produces": ["application/json"],
             "definitions": {"A": {"type": "object", "properties": {"n": {"type": "integer", "enum": [7]}}}},
             "paths": {"/a": {"get": {"responses": {"200": {"schema": {"$ref": "#/definitions/A"}},
                                                    "404": {"examples": {"application/json": {"gone": true}}}}}}}}
            """
        ])

        #expect(served.text("GET /v1/a") == #"{"n":7}"#)
        #expect(served.text("GET /v1/a", ["Prefer": "code=404"]) == #"{"gone":true}"#)
        #expect(served.reply("GET /v1/a", ["Host": "b.test"]) == nil)
    }

    @Test func acceptPicksAmongTheMediaTypes() throws {
        let content = #"{"text/csv": {"example": "a,b"}, "application/json": {"example": [1]}}"#
        let served = try Served(["api.json": spec(#""/a": {"get": {"responses": {"200": {"content": \#(content)}}}}"#)])

        let accepts = ["text/csv", "text/*;q=0.9, application/json;q=0.1", "*/*", "image/png"]
        #expect(accepts.map { served.text("GET /a", ["Accept": $0]) } == ["a,b", "a,b", "[1]", "[1]"])
    }

    @Test func aSegmentWithFixedTextBeatsAPlainParameter() throws {
        let paths = ["/{id}", "/{id}:undo", "/{id}.csv"].enumerated().map { number, path in
            #""\#(path)": \#(item(#"{"example": \#(number)}"#))"#
        }
        let served = try Served(["api.json": spec(paths.joined(separator: ","))])
        #expect(["/7", "/7:undo", "/7.csv"].map { served.text("GET " + $0) } == ["0", "1", "2"])
    }

    @Test(arguments: [
        (#"{"properties": {"a": {"const": 1}, "b": {"$ref": "REF/Secret"}}, "required": ["b"]}"#, #"{"a":1}"#),
        (#"{"$ref": "REF/Cat", "default": {}}"#, #"{"kind":"cat"}"#),
        (#"{"oneOf": [{"$ref": "REF/Dog"}], "discriminator": {"propertyName": "kind"}}"#, #"{"kind":"Dog"}"#),
        (#"{"type": "string", "example": 1.10}"#, #""1.10""#),
        (#"{"additionalProperties": {"type": "string"}, "example": {"a": 1}}"#, #"{"a":"1"}"#),
    ])
    func aMadeUpValueFitsItsSchema(schema: String, expected: String) throws {
        let schemas = """
            , "components": {"schemas": {"Secret": {"type": "string", "writeOnly": true},
              "Cat": {"required": ["kind"], "properties": {"kind": {"const": "cat"}}},
              "Dog": {"required": ["kind"], "properties": {"kind": {"type": "string"}}}}}
            """
        let media = #"{"schema": \#(schema.replacing("REF", with: "#/components/schemas"))}"#
        #expect(try Served(["api.json": spec(#""/a": \#(item(media))"#, more: schemas)]).text("GET /a") == expected)
    }
}
