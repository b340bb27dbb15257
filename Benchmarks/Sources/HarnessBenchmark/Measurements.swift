import Foundation
import StubdTesting

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

/// Takes the measurements, prints each beside its target, and counts those that miss it.
@MainActor
final class Measurements {
    private(set) var missedTargets: Int = 0

    func speed() async throws {
        var floor: [Double] = []
        var one: [Double] = []
        for _ in 0..<5 {
            floor.append(try await bareTimeout())
            one.append(checked(await Batch(services: 1)))
        }
        let peer: Double = median(floor)
        print("peer: one bare URLSession request that times out takes \(format(peer)) s")
        report("1 service", median(one), "s (\(format(median(one) / peer)) of the peer)", atMost: 1.3)
        for (name, url) in [
            ("100 services", nil), ("100 services, hard-coded https", URL(string: "https://api.example.test")),
        ] {
            var times: [Double] = []
            for _ in 0..<3 { times.append(checked(await Batch(services: 100, hardCodedURL: url))) }
            report(name, median(times), "s (\(format(median(times) / peer)) of the peer)", atMost: 10)
        }
    }

    func busy() async throws {
        let loops: [Process] = try (0..<4).map { _ in
            try Process.run(URL(fileURLWithPath: "/bin/sh"), arguments: ["-c", "while kill -0 $PPID; do :; done"])
        }
        defer { for loop in loops { kill(loop.processIdentifier, SIGKILL) } }
        var batches: [Batch] = []
        for _ in 0..<4 { batches.append(await Batch(services: 100)) }
        let wrong: [String] = batches.flatMap(\.wrongVerdicts)
        for verdict in wrong.prefix(10) { print("  \(verdict)") }
        let rows: Int = batches.map(\.rows).reduce(0, +)
        let time: String = format(median(batches.map(\.seconds)))
        report(
            "beside four busy loops", Double(wrong.count),
            "wrong verdicts in \(rows) rows (\(time) s for 100 services)", atMost: 0)
    }

    /// URLSession keeps some memory for each request ever made, so the peer is the same requests with no harness.
    func flat() async throws {
        // The lists of resting ports and classes are full after these.
        for _ in 0..<2 { _ = checked(await Batch(services: 100)) }
        let before: Usage = try await Usage()
        var rows: Int = 0
        while rows < 10_000 {
            let batch: Batch = await Batch(services: 100)
            _ = checked(batch)
            rows += batch.rows
        }
        let after: Usage = try await Usage()
        try await bareRequests(services: rows / 27)
        let peer: Usage = try await Usage()
        let (own, bare): (Double, Double) = (
            Double(after.heap - before.heap) / Double(rows), Double(peer.heap - after.heap) / Double(rows)
        )
        report(
            "descriptors after \(rows) rows", Double(after.descriptors - before.descriptors), "more than before",
            atMost: 0)
        print(
            "heap growth for each row: \(format(own)) bytes, and \(format(bare)) for the same requests with no harness")
        report("heap growth beyond the peer's", own - bare, "bytes for each row", atMost: 100)
    }

    private func bareTimeout() async throws -> Double {
        try await withStub([.when(.any, .failure(.timeout))], ruleFiles: .none) { stub in
            let configuration: URLSessionConfiguration = .ephemeral
            configuration.timeoutIntervalForRequest = 1
            let start: Date = Date()
            _ = try? await URLSession(configuration: configuration).data(from: stub.url)
            return Date().timeIntervalSince(start)
        }
    }

    /// The requests of so many services, each on a plain session of its own, to one sandbox.
    private func bareRequests(services: Int) async throws {
        try await withStub([.when(.any, .json("[1, 2]"))], ruleFiles: .none) { stub in
            for failure in [nil] + [StubFailure].full {
                if let failure { try await stub.force(failure) }
                for _ in 0..<services / 20 {
                    await withTaskGroup(of: Void.self) { group in
                        for _ in 0..<20 {
                            group.addTask {
                                let configuration: URLSessionConfiguration = .ephemeral
                                configuration.timeoutIntervalForRequest = 1
                                _ = try? await URLSession(configuration: configuration).data(from: stub.url)
                            }
                        }
                    }
                }
            }
        }
    }

    private func checked(_ batch: Batch) -> Double {
        for verdict in batch.wrongVerdicts { print("wrong verdict: \(verdict)") }
        missedTargets += batch.wrongVerdicts.count
        return batch.seconds
    }

    func report(_ name: String, _ value: Double, _ unit: String, atMost target: Double) {
        print("\(name): \(format(value)) \(unit); target \(format(target))\(value <= target ? "" : "  MISSED")")
        if value > target { missedTargets += 1 }
    }

    func median(_ values: [Double]) -> Double { values.sorted()[values.count / 2] }
    func format(_ value: Double) -> String { String(format: value == value.rounded() ? "%.0f" : "%.2f", value) }
}
