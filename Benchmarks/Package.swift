// swift-tools-version: 6.1
import PackageDescription

let package: Package = Package(
    name: "Benchmarks",
    platforms: [.macOS(.v13)],
    dependencies: [.package(name: "stubd", path: ".."), .package(name: "Receipts", path: "../Examples")],
    targets: [
        .systemLibrary(name: "CHeap"),
        .executableTarget(name: "URLSessionClient"),
        .executableTarget(
            name: "HarnessBenchmark",
            dependencies: [
                "CHeap",
                .product(name: "StubdTesting", package: "stubd"), .product(name: "ReceiptsKit", package: "Receipts"),
            ]),
    ]
)
