// swift-tools-version: 6.1
import PackageDescription

// `check` copies this package out of the checkout, and puts a git repository of stubd beside it.
let package: Package = Package(
    name: "Consumer",
    platforms: [.macOS(.v13)],
    dependencies: [.package(url: "file://\(Context.packageDirectory)/../stubd", branch: "main")],
    targets: [.testTarget(name: "ConsumerTests", dependencies: [.product(name: "StubdTesting", package: "stubd")])]
)
