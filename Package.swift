// swift-tools-version: 6.1
import PackageDescription

func isSet(_ variable: String) -> Bool { !["", "0"].contains(Context.environment[variable] ?? "") }

// This asks about the machine that builds. A platform condition would not do, since Xcode also builds the targets
// that such a condition leaves out.
#if os(Linux)
let testsUsePortableTransport: Bool = isSet("STUBD_PORTABLE")
#else
let testsUsePortableTransport: Bool = true
#endif

/// SwiftPM warns every dependent package of each pkg-config file that it cannot find, even if nothing that the package
/// builds needs that library. So where tests need none of them, they are named only when `make` builds the command.
let namesPkgConfigFiles: Bool = !testsUsePortableTransport || isSet("STUBD_PKG_CONFIG")

func library(_ name: String, pkgConfig: String, apt: String, brew: String) -> Target {
    guard namesPkgConfigFiles else { return .systemLibrary(name: name) }
    return .systemLibrary(name: name, pkgConfig: pkgConfig, providers: [.apt([apt]), .brew([brew])])
}

/// The harness, with the server that tests embed. With `STUBD_WITHOUT_SERVER` it has none, and tests use a daemon.
func harness() -> Target {
    let dependencies: [Target.Dependency] = ["StubdClient", "StubdTrials"]
    if isSet("STUBD_WITHOUT_SERVER") {
        return .target(name: "StubdHarness", dependencies: dependencies)
    }
    let transport: Target.Dependency = testsUsePortableTransport ? "StubdPortable" : "StubdNative"
    return .target(
        name: "StubdHarness", dependencies: dependencies + ["StubdServer", transport],
        swiftSettings: [.define(testsUsePortableTransport ? "STUBD_EMBEDS_PORTABLE" : "STUBD_EMBEDS_NATIVE")])
}

/// They become a part of the binary, so that it is the only file to install.
let pageFiles: [String] =
    ["page.html", "style.css", "common.js", "traffic.js", "exchange.js", "lists.js", "forcing.js", "start.js"].map {
        "Dashboard/" + $0
    } + ["config.schema.json", "rules.schema.json", "openapi.json"].map { "Schemas/" + $0 }

let package: Package = Package(
    name: "stubd",
    platforms: [.macOS(.v13), .iOS(.v16)],
    products: [
        .executable(name: "stubd", targets: ["stubd"]),
        .library(name: "StubdClient", targets: ["StubdClient"]),
        .library(name: "StubdTesting", targets: ["StubdTesting"]),
        .library(name: "StubdXCTest", targets: ["StubdXCTest"]),
        .library(name: "StubdOHHTTPStubs", targets: ["StubdOHHTTPStubs"]),
    ],
    targets: [
        library("CMicroHTTPD", pkgConfig: "libmicrohttpd", apt: "libmicrohttpd-dev", brew: "libmicrohttpd"),
        library("CPCRE2", pkgConfig: "libpcre2-8", apt: "libpcre2-dev", brew: "pcre2"),
        library("CGnuTLS", pkgConfig: "gnutls", apt: "libgnutls28-dev", brew: "gnutls"),
        library("CNGHTTP2", pkgConfig: "libnghttp2", apt: "libnghttp2-dev", brew: "libnghttp2"),
        library("CYAML", pkgConfig: "yaml-0.1", apt: "libyaml-dev", brew: "libyaml"),
        library("CFYAML", pkgConfig: "libfyaml", apt: "libfyaml-dev", brew: "libfyaml"),
        .systemLibrary(name: "CZlib", providers: [.apt(["zlib1g-dev"])]),
        .systemLibrary(name: "CCurl"),
        .systemLibrary(name: "CStubdSockets"),
        .systemLibrary(name: "CStubdLibraries"),

        .target(name: "StubdSupport"),
        .target(name: "StubdCore", dependencies: ["StubdSupport"]),
        .target(name: "StubdExpressions", dependencies: ["StubdCore"]),
        .target(name: "StubdEngine", dependencies: ["StubdExpressions"]),
        .target(name: "StubdFormats", dependencies: ["StubdEngine"]),
        .target(name: "StubdRecording", dependencies: ["StubdFormats"]),
        .target(name: "StubdYAML", dependencies: ["StubdCore", "CYAML", "CFYAML"]),
        .target(name: "StubdServer", dependencies: ["StubdFormats", "CStubdSockets"]),
        .target(name: "StubdHTTP1", dependencies: ["StubdServer"]),
        .target(
            name: "StubdLibraries", dependencies: ["StubdExpressions", "CZlib", "CStubdLibraries"],
            linkerSettings: [.linkedLibrary("iconv", .when(platforms: [.macOS, .iOS]))]),
        .target(
            name: "StubdNative",
            dependencies: ["StubdHTTP1", "StubdLibraries", "CMicroHTTPD", "CGnuTLS", "CNGHTTP2", "CPCRE2"]),
        .target(name: "StubdPortable", dependencies: ["StubdHTTP1", "StubdLibraries"]),
        .target(name: "StubdPages", dependencies: ["StubdCore"], resources: pageFiles.map { .embedInCode($0) }),
        .target(name: "StubdClient", dependencies: ["StubdCore"]),
        .target(name: "StubdTrials", dependencies: ["StubdCore"]),
        .target(name: "StubdDrift", dependencies: ["StubdFormats", "StubdTrials"]),
        .target(name: "StubdWireMockAdmin", dependencies: ["StubdServer"]),
        harness(),
        .target(name: "StubdXCTest", dependencies: ["StubdHarness"]),
        .target(name: "StubdTesting", dependencies: ["StubdHarness", "StubdXCTest"]),
        .target(name: "StubdOHHTTPStubs", dependencies: ["StubdHarness"]),
        .executableTarget(
            name: "stubd",
            dependencies: [
                "StubdNative", "StubdRecording", "StubdDrift", "StubdPages", "StubdTrials", "StubdWireMockAdmin",
                "StubdYAML", "CCurl",
            ]),

        .target(name: "TestSupport", dependencies: ["StubdNative", "StubdPortable"], path: "Tests/TestSupport"),
        .testTarget(name: "StubdCoreTests", dependencies: ["StubdCore"]),
        .testTarget(name: "StubdEngineTests", dependencies: ["StubdEngine", "TestSupport"]),
        .testTarget(name: "StubdFormatsTests", dependencies: ["StubdFormats", "StubdRecording", "TestSupport"]),
        .testTarget(
            name: "StubdServerTests", dependencies: ["StubdServer", "StubdClient", "StubdPages", "TestSupport"]),
        .testTarget(name: "StubdPortableTests", dependencies: ["StubdPortable", "TestSupport"]),
        .testTarget(name: "StubdTrialsTests", dependencies: ["StubdTrials"]),
        .testTarget(name: "StubdTestingTests", dependencies: ["StubdTesting", "TestSupport"]),
        .testTarget(
            name: "StubdOHHTTPStubsTests", dependencies: ["StubdOHHTTPStubs", "StubdXCTest", "TestSupport"],
            resources: [.process("Fixtures")], swiftSettings: [.swiftLanguageMode(.v5)]),
        .testTarget(name: "CommandTests", dependencies: ["stubd", "TestSupport"]),
    ]
)

// It only links with libFuzzer, so only `make fuzz` asks for it.
if isSet("STUBD_FUZZ") {
    package.targets.append(
        .executableTarget(
            name: "Fuzz", dependencies: ["StubdRecording", "StubdYAML", "TestSupport"], path: "Tests/Fuzz",
            exclude: ["run", "seeds"]))
}
