import StubdCore
import StubdExpressions

extension WorkContext {
    /// A context that has the system's zlib, libxml2, iconv and Brotli.
    package static func withSystemLibraries(regexEngine: any RegexEngine) -> WorkContext {
        let libraries = Libraries(xml: LibXML(), toUTF8: Charsets.toUTF8, decompressBrotli: Brotli.decompress)
        return WorkContext(regexEngine: regexEngine, decompress: Gzip.decompress, libraries: libraries)
    }
}
