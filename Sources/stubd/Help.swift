#if os(Linux) || os(macOS)
extension Arguments.Command {
    private static let fileFlags: String = """
          --config FILE    The config. With neither this nor --stubs: ./config.json, else ./stubs
          --stubs PATH     A folder of *.stubs.json files, or one such file, in place of the config's. Can repeat
        """

    var help: String {
        switch self {
        case .serve:
            """
            stubd serves fixtures and real network failures by host and path rules.

            Usage:
              stubd [--config FILE] [--stubs PATH]... [--port N] [--bind ADDRESS] [--fail FAILURE] [--quiet]
              stubd check      Report every fault in the config and the rule files
              stubd failures   List the failures

            Flags, which beat the config:
            \(Self.fileFlags)
              --port N         The main port (8080). 0 picks a free one
              --bind ADDRESS   The address to listen on (127.0.0.1 and ::1)
              --fail FAILURE   Answer every request outside sandboxes with this failure, until it is cleared
              --quiet          Print no line for each request
              --help, --version

            Example:
              stubd --stubs stubs --port 0 --fail server-error

            Exit codes: 0 fine, 1 bad input, 2 wrong usage.
            """
        case .check:
            """
            Reads the config, the rule files and their fixtures, and reports every fault. Exits 1 if there is one.

            Usage:
              stubd check [--config FILE] [--stubs PATH]...

            \(Self.fileFlags)

            Example:
              stubd check --stubs Tests/stubs
            """
        case .failures:
            """
            Lists the failures that rules, --fail and the admin API can name, with those of the config.

            Usage:
              stubd failures [--config FILE]

            Example:
              stubd failures --config config.json
            """
        }
    }
}
#endif
