// swift-tools-version: 6.1
import PackageDescription

// `check` copies this package out of the checkout, and puts a git repository of stubd beside it.
// It also fills in ReceiptsKit from Examples, and adds the manual's code samples to ManualTests.
// Shop and ShopTests are the files of the tutorial.
let testing: Target.Dependency = .product(name: "StubdTesting", package: "stubd")
let xcTest: Target.Dependency = .product(name: "StubdXCTest", package: "stubd")
let dropIn: Target.Dependency = .product(name: "StubdOHHTTPStubs", package: "stubd")

let package = Package(
    name: "Consumer",
    platforms: [.macOS(.v13)],
    dependencies: [.package(url: "file://\(Context.packageDirectory)/../stubd", from: "0.1.0")],
    targets: [
        .target(name: "ReceiptsKit"),
        .target(name: "Ledger"),
        .target(name: "Quick"),
        .target(name: "Shop"),
        .target(name: "Tracker"),
        .executableTarget(name: "ClientOnly", dependencies: [.product(name: "StubdClient", package: "stubd")]),
        .testTarget(
            name: "XCTestOnlyTests", dependencies: [xcTest, "ReceiptsKit", "Tracker"], resources: [.copy("bundled")]),
        .testTarget(
            name: "DropInTests", dependencies: [dropIn, "ReceiptsKit", "Ledger"],
            swiftSettings: [.swiftLanguageMode(.v5)]),
    ]
)

// SwiftPM links all test targets into one binary, so these would bring Swift Testing to the one above.
if Context.environment["ONLY_XCTEST"] == nil {
    package.targets += [
        .testTarget(name: "ConsumerTests", dependencies: [testing, "ReceiptsKit"]),
        .testTarget(name: "ManualTests", dependencies: [testing, dropIn, "ReceiptsKit", "Quick"]),
        .testTarget(name: "ShopTests", dependencies: [testing, "Shop"]),
    ]
}
