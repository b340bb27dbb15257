// swift-tools-version: 6.1
import PackageDescription

let package: Package = Package(
    name: "stubd",
    platforms: [.macOS(.v13), .iOS(.v16)],
    products: [
        .executable(name: "stubd", targets: ["stubd"])
    ],
    targets: [
        .systemLibrary(
            name: "CMicroHTTPD", pkgConfig: "libmicrohttpd",
            providers: [.apt(["libmicrohttpd-dev"]), .brew(["libmicrohttpd"])]),
        .systemLibrary(
            name: "CPCRE2", pkgConfig: "libpcre2-8", providers: [.apt(["libpcre2-dev"]), .brew(["pcre2"])]),
        .target(name: "StubdCore"),
        .target(name: "StubdEngine", dependencies: ["StubdCore", "CPCRE2"]),
        .target(name: "StubdFormats", dependencies: ["StubdCore", "StubdEngine"]),
        .target(name: "StubdServer", dependencies: ["StubdCore", "StubdEngine", "StubdFormats", "CMicroHTTPD"]),
        .executableTarget(name: "stubd", dependencies: ["StubdCore", "StubdEngine", "StubdFormats", "StubdServer"]),
    ]
)
