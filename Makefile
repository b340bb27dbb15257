SWIFT_CODE := Package.swift Sources Tests Examples/Package.swift Examples/Sources Examples/Tests \
	Benchmarks/Package.swift Benchmarks/Sources

WIREMOCK := .build/wiremock/wiremock/server/wiremock-standalone-2.35.1.jar
FUZZ_SECONDS := 300
PREFIX := /usr/local
ON_LINUX := $(filter Linux,$(shell uname))
# macOS has the Swift runtime built in.
RELEASE_FLAGS := -c release $(if $(ON_LINUX),--static-swift-stdlib)
# The checks of exclusive access at run time slow every request. Debug builds, and so all Swift tests, still make them.
RELEASE_FLAGS += -Xswiftc -enforce-exclusivity=unchecked $(SWIFT_FLAGS)
export PYTHONDONTWRITEBYTECODE := 1
# The command needs the C libraries, so the manifest must name them even where tests need none.
export STUBD_PKG_CONFIG := 1

.PHONY: run test accept install uninstall package all-release bench stress fuzz sanitize bench-harness client-table lint format release libraries
.PHONY: test-portable bench-against api check-api check-released docs

# Starts the daemon on the shipped config. Pass flags as ARGS="--port 0".
run: release
	@exec .build/release/stubd --config config.json $(ARGS)

# The harness's tests get a process of their own. The others block the threads of Swift's pool on sockets and child
# processes, on a small machine for longer than a request's timeout.
test: libraries
	swift test --skip StubdTestingTests
	swift test --skip-build --filter StubdTestingTests
	swift test --package-path Examples
	Tests/Consumer/check

# The same on the transport that macOS and iOS embed. The command's tests are left out, since it is always native.
test-portable: export STUBD_PORTABLE := 1
test-portable: libraries
	swift test --skip StubdTestingTests --skip CommandTests
	swift test --skip-build --filter StubdTestingTests
	swift test --package-path Examples
	Tests/Consumer/check

# Drives the release binary with other tools: Chromium, schema validators, shells and dpkg.
accept: package .build/python/ready
	.build/python/bin/python -m unittest discover --start-directory Tests/Acceptance $(ARGS)

.build/python/ready: Tests/Acceptance/requirements.txt
	python3 -m venv .build/python
	.build/python/bin/pip install --quiet --requirement $<
	touch $@

# These three guard what the release promised; see docs/compatibility.md.
api: libraries
	swift build
	Tests/Compatibility/API/check.py --update

check-api: libraries
	swift build
	Tests/Compatibility/API/check.py
	python3 -m unittest discover --start-directory Tests/Compatibility/API

# The DocC reference of the test libraries.
docs: libraries
	swift build
	PYTHONPATH=Tests/Compatibility/API Tests/Reference/build.py

check-released: release
	PYTHONPATH=Tests/Acceptance python3 -m unittest discover --start-directory Tests/Compatibility/Command $(ARGS)

install: release
	.packaging/install .build/release/stubd "$(DESTDIR)$(PREFIX)"

uninstall:
	.packaging/install --remove "$(DESTDIR)$(PREFIX)"

package: release
	.packaging/package .build/release/stubd .build/packages

# Needs nginx, wrk, h2load, OpenSSL, Java and pip.
bench: release $(WIREMOCK)
	Benchmarks/peers.py .build/release/stubd $(WIREMOCK)

# Needs wrk. Pass another build of the command as OTHER=path.
bench-against: release
	Benchmarks/against.py .build/release/stubd $(OTHER)

# Its makers ship the server inside their Python package.
$(WIREMOCK):
	python3 -m pip install --quiet --no-deps --target .build/wiremock wiremock==2.7.0

stress: release
	Benchmarks/stress.py .build/release/stubd $(ARGS)

fuzz: libraries
	Tests/Fuzz/run $(FUZZ_SECONDS) $(ARGS)

sanitize: libraries
	swift test --scratch-path .build/thread --sanitize=thread --filter StubdServerTests
	STUBD_PORTABLE=1 swift test --scratch-path .build/thread --sanitize=thread --filter StubdServerTests
	ASAN_OPTIONS=detect_leaks=0 swift test --scratch-path .build/address --sanitize=address --filter StubdServerTests

# A debug build, as under `swift test`. The second run has the limit on open files that macOS starts with. A missed
# target does not keep the later ones from being measured.
bench-harness: release
	swift build --package-path Benchmarks
	@status=0; \
	STUBD_BINARY=.build/release/stubd Benchmarks/.build/debug/HarnessBenchmark speed sweep busy || status=1; \
	(ulimit -n 256 && Benchmarks/.build/debug/HarnessBenchmark few-files flat) || status=1; \
	Benchmarks/waiting.py .build/release/stubd || status=1; \
	exit $$status

# Rewrites docs/clients.md from what URLSession, curl, wget and Python do. It needs wget and Python's requests.
client-table: release
	swift build --package-path Benchmarks --product URLSessionClient
	Benchmarks/client-table.py .build/release/stubd Benchmarks/.build/debug/URLSessionClient docs/clients.md

lint: .build/lint/ready
	swift format lint --strict --recursive --parallel $(SWIFT_CODE)
	.ci/lint-scripts

.build/lint/ready: .ci/lint-requirements.txt
	python3 -m venv .build/lint
	.build/lint/bin/pip install --quiet --requirement $<
	touch $@

.PHONY: check-apple mac-report test-apple-tools

# Compiles for macOS and iOS, on Linux. ARGS="--platform ios StubdCore" checks less.
check-apple: libraries
	Tests/Apple/check.py $(ARGS)

# For a Mac: reports what works there. It installs nothing, so it must not depend on `libraries`.
mac-report:
	@Tests/MacReport/report.py $(ARGS)

# Tests the two commands above.
test-apple-tools: libraries
	python3 -m unittest discover --start-directory Tests/Apple
	python3 -m unittest discover --start-directory Tests/MacReport

format:
	swift format --in-place --recursive --parallel $(SWIFT_CODE)

release: libraries
	swift build $(RELEASE_FLAGS) --product stubd

# Every module, and not only those of the command.
all-release: libraries
	swift build $(RELEASE_FLAGS)
	swift build --package-path Benchmarks $(SWIFT_FLAGS)

libraries:
	@.ci/install-libraries
