SWIFT_CODE := Package.swift Sources Tests Examples/Package.swift Examples/Sources Examples/Tests \
	Benchmarks/Package.swift Benchmarks/Sources

.PHONY: run test bench-harness client-table lint format release libraries

# Starts the daemon on the shipped config. Pass flags as ARGS="--port 0".
run: release
	@exec .build/release/stubd --config config.json $(ARGS)

test: libraries
	swift test
	swift test --package-path Examples
	Tests/Consumer/check

# A debug build, as under `swift test`. The second run has the limit on open files that macOS starts with.
bench-harness: release
	swift build --package-path Benchmarks
	STUBD_BINARY=.build/release/stubd Benchmarks/.build/debug/HarnessBenchmark speed sweep busy
	ulimit -n 256 && Benchmarks/.build/debug/HarnessBenchmark speed flat

# Rewrites docs/clients.md from what URLSession, curl, wget and Python do. It needs wget and Python's requests.
client-table: release
	swift build --package-path Benchmarks --product URLSessionClient
	Benchmarks/client-table.py .build/release/stubd Benchmarks/.build/debug/URLSessionClient docs/clients.md

lint:
	swift format lint --strict --recursive --parallel $(SWIFT_CODE)

format:
	swift format --in-place --recursive --parallel $(SWIFT_CODE)

release: libraries
	swift build -c release --product stubd

libraries:
	@.ci/install-libraries
