import Foundation
import StubdTesting

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

/// Takes the measurements, prints each beside its target, and counts those that miss it.
///
/// A measurement's peer is the same work without the harness. It shows what the machine itself costs.
@MainActor
final class Measurements {
    /// The rows of one service's table: the successful call, and each failure.
    private static let rowsPerService: Int = 27
    private static let httpsURL: URL? = URL(string: "https://api.example.test")

    private(set) var missedTargets: Int = 0

    /// Times the tables of one service and of a hundred. The peer is one request that times out, as one row does.
    func measureSpeed() async throws {
        var peerTimes: [Double] = []
        var singleTimes: [Double] = []
        for _ in 0..<5 {
            peerTimes.append(try await timeBareTimeout())
            singleTimes.append(await runCheckedBatch(services: 1).seconds)
        }
        let peer = median(peerTimes)
        let single = median(singleTimes)
        print("peer: one bare URLSession request that times out takes \(format(peer)) s")
        reportTime("1 service", single, peer: peer, atMost: 1.3)

        let plain = await timeHundredServices(hardCodedURL: nil)
        report("100 services", plain / single, "times one service (\(format(plain)) s)", atMost: 4)

        let overHTTPS = await timeHundredServices(hardCodedURL: Self.httpsURL)
        let unit = "times one service (\(format(overHTTPS)) s)"
        report("100 services, hard-coded https", overHTTPS / single, unit, atMost: 6)
    }

    /// Times a hundred services in a process that may open few files, and so can have few rows waiting at once.
    func measureSpeedWithFewFiles() async {
        report("100 services with few files", await timeHundredServices(hardCodedURL: nil), "s", atMost: 10)
        report("the same, hard-coded https", await timeHundredServices(hardCodedURL: Self.httpsURL), "s", atMost: 10)
    }

    /// Counts the wrong verdicts while other processes keep the machine's cores busy.
    func measureUnderLoad() async throws {
        // Each loop ends by itself if this process dies.
        let busyLoops = try (0..<4).map { _ in
            try Process.run(URL(fileURLWithPath: "/bin/sh"), arguments: ["-c", "while kill -0 $PPID; do :; done"])
        }
        defer { for loop in busyLoops { kill(loop.processIdentifier, SIGKILL) } }

        var batches: [Batch] = []
        for _ in 0..<4 { batches.append(await Batch(services: 100)) }

        let wrongVerdicts = batches.flatMap(\.wrongVerdicts)
        for verdict in wrongVerdicts.prefix(10) { print("  \(verdict)") }
        let rowCount = batches.map(\.rowCount).reduce(0, +)
        let time = format(median(batches.map(\.seconds)))
        report(
            "beside four busy loops", Double(wrongVerdicts.count),
            "wrong verdicts in \(rowCount) rows (\(time) s for 100 services)", atMost: 0)
    }

    /// Measures how descriptors and heap grow over 10,000 rows.
    ///
    /// URLSession keeps some memory for each request ever made, so the peer is the same requests with no harness.
    func measureGrowth() async throws {
        // The harness keeps bounded lists of used ports and classes. These batches fill them before the measurement.
        for _ in 0..<2 { await runCheckedBatch(services: 100) }
        let before = try await Usage()

        var rowCount = 0
        while rowCount < 10_000 {
            rowCount += await runCheckedBatch(services: 100).rowCount
        }
        let afterHarness = try await Usage()

        try await sendBareRequests(services: rowCount / Self.rowsPerService)
        let afterPeer = try await Usage()

        let newDescriptors = afterHarness.descriptors - before.descriptors
        report("descriptors after \(rowCount) rows", Double(newDescriptors), "more than before", atMost: 0)

        let growth = Double(afterHarness.heap - before.heap) / Double(rowCount)
        let peerGrowth = Double(afterPeer.heap - afterHarness.heap) / Double(rowCount)
        print(
            "heap growth for each row: \(format(growth)) bytes, "
                + "and \(format(peerGrowth)) for the same requests with no harness")
        report("heap growth beyond the peer's", growth - peerGrowth, "bytes for each row", atMost: 100)
    }

    // MARK: With the harness

    /// Runs a batch. Each wrong verdict in it is printed, and counts as a missed target.
    @discardableResult
    private func runCheckedBatch(services: Int, hardCodedURL: URL? = nil) async -> Batch {
        let batch = await Batch(services: services, hardCodedURL: hardCodedURL)
        for verdict in batch.wrongVerdicts { print("wrong verdict: \(verdict)") }
        missedTargets += batch.wrongVerdicts.count
        return batch
    }

    /// The median of three runs, in seconds.
    private func timeHundredServices(hardCodedURL: URL?) async -> Double {
        var times: [Double] = []
        for _ in 0..<3 {
            times.append(await runCheckedBatch(services: 100, hardCodedURL: hardCodedURL).seconds)
        }
        return median(times)
    }

    // MARK: Without the harness

    private func timeBareTimeout() async throws -> Double {
        try await withStub([.when(.any, .failure(.timeout))], ruleFiles: .none) { stub in
            let configuration = bareConfiguration()
            let start = Date()
            _ = try? await URLSession(configuration: configuration).data(from: stub.url)
            return Date().timeIntervalSince(start)
        }
    }

    /// Sends one sandbox the requests that this many services' tables would make, each on a plain session of its own.
    private func sendBareRequests(services: Int) async throws {
        let requestsAtOnce = 20
        try await withStub([.when(.any, .json("[1, 2]"))], ruleFiles: .none) { stub in
            // The first round has no failure, like a table's successful row.
            for failure in [nil] + [StubFailure].full {
                if let failure { try await stub.force(failure) }
                for _ in 0..<services / requestsAtOnce {
                    await sendAtOnce(requests: requestsAtOnce, to: stub.url)
                }
            }
        }
    }

    // MARK: Reporting

    func report(_ name: String, _ value: Double, _ unit: String, atMost target: Double) {
        let suffix = value <= target ? "" : "  MISSED"
        print("\(name): \(format(value)) \(unit); target \(format(target))\(suffix)")
        if value > target { missedTargets += 1 }
    }

    private func reportTime(_ name: String, _ seconds: Double, peer: Double, atMost target: Double) {
        report(name, seconds, "s (\(format(seconds / peer)) of the peer)", atMost: target)
    }

    func median(_ values: [Double]) -> Double { values.sorted()[values.count / 2] }

    /// A whole number is written with no decimals, and any other with two.
    func format(_ value: Double) -> String { String(format: value == value.rounded() ? "%.0f" : "%.2f", value) }
}

/// The configuration of a plain session that gives up after one second.
private func bareConfiguration() -> URLSessionConfiguration {
    let configuration = URLSessionConfiguration.ephemeral
    configuration.timeoutIntervalForRequest = 1
    return configuration
}

private func sendAtOnce(requests count: Int, to url: URL) async {
    await withTaskGroup(of: Void.self) { group in
        for _ in 0..<count {
            group.addTask { _ = try? await URLSession(configuration: bareConfiguration()).data(from: url) }
        }
    }
}
