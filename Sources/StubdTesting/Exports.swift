// One import is enough for a suite: it brings the client, the rule types and `@Test`.
@_exported import StubdClient

#if canImport(Testing)
@_exported import Testing
#endif
