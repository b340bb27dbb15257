SWIFT_CODE := Package.swift Sources Tests Examples/Package.swift Examples/Sources Examples/Tests

.PHONY: run test lint format release libraries

# Starts the daemon on the shipped config. Pass flags as ARGS="--port 0".
run: release
	@exec .build/release/stubd --config config.json $(ARGS)

test: libraries
	swift test
	swift test --package-path Examples
	Tests/Consumer/check

lint:
	swift format lint --strict --recursive --parallel $(SWIFT_CODE)

format:
	swift format --in-place --recursive --parallel $(SWIFT_CODE)

release: libraries
	swift build -c release --product stubd

libraries:
	@.ci/install-libraries
