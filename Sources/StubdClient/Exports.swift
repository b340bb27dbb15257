@_exported import StubdCore
