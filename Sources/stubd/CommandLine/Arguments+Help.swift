extension Arguments.Command {
    private static let fileFlagsHelp: String = """
          --config FILE    The config. With neither this nor --stubs: ./config.json, else ./stubs
          --stubs PATH     A folder or a file, in place of the config's: *.stubs.json, WireMock, Mocktail, HAR,
                           OpenAPI, DVR or Postman. Can repeat
          --wiremock-global-templating
                           Every WireMock response is a template, also one that names no transformer
        """

    private static let upstreamFlagsHelp: String = """
          --upstream URL   A real service for requests that have no rule. HOST=URL sends that host's there. Can repeat
          --upstream-ca FILE, --upstream-timeout TIME
                           The authorities to trust for it, and how long it may be silent (30s)
          --rewrite-urls   Make the service's own URLs in a body lead to stubd
        """

    private static let http2Help: String = """
          --http2          A TLS client that offers both HTTP/2 and HTTP/1.1 gets HTTP/2
        """

    /// A line for each command that has a name.
    private static var commandsHelp: String {
        let nameWidth = 12
        let lines = named.map { "  stubd \($0.rawValue.padded(to: nameWidth)) \($0.summary)" }
        return lines.joined(separator: "\n")
    }

    /// What the command does, in one line.
    var summary: String {
        switch self {
        case .serve: "Serve the stubs"
        case .`init`: "Write a config, stubs that work and a sample test"
        case .check: "Report every fault in the config and the rule files"
        case .failures: "List the failures"
        case .run: "Run a command against a daemon of its own, as its proxy too"
        case .record: "Pass requests to a real service, and write its answers as rules"
        case .ca: "Print the certificate that clients must trust for HTTPS"
        case .import: "Write WireMock, Mocktail, HAR, OpenAPI, DVR or Postman files as rule files"
        case .sweep: "Fail each request of a command in every way, and give each a verdict"
        case .coverage: "List the endpoints that tests have never failed, and in which ways"
        case .drift: "Find the stubs that no longer match the real service or its OpenAPI spec"
        case .schema: "Print the JSON Schema of a config or a rule file, or the OpenAPI of the admin routes"
        case .completions: "Print completions for bash, zsh or fish"
        }
    }

    /// What `--help` prints.
    var help: String {
        switch self {
        case .serve:
            """
            stubd serves fixtures and real network failures by host and path rules.

            Usage:
              stubd [--config FILE] [--stubs PATH]... [--port N] [--bind ADDRESS] [--fail FAILURE] [--quiet]
            \(Self.commandsHelp)

            Flags, which beat the config:
            \(Self.fileFlagsHelp)
            \(Self.upstreamFlagsHelp)
            \(Self.http2Help)
              --port N         The main port (8080), for HTTP, HTTPS and as a proxy. 0 picks a free one
              --bind ADDRESS   The address to listen on (127.0.0.1 and ::1)
              --alias NAME     Another name for stubd's own address, such as its container's. Can repeat
              --fail FAILURE   Answer every request outside sandboxes with this failure, until it is cleared
              --wiremock-admin Also serve WireMock's admin API at /__admin
              --quiet          Print no line for each request
              --log FORMAT     Those lines as text (the default) or json
              --help, --version

            Saved files take effect at once. The dashboard is at /_stubd/ on the main port.

            Example:
              stubd --stubs stubs --port 0 --fail server-error

            Exit codes: 0 fine, 1 bad input or findings, 2 wrong usage.
            """
        case .`init`:
            """
            Writes a config, stubs that work, schemas for your editor and a sample test. It overwrites nothing.

            Usage:
              stubd init [FOLDER] [--library PLACE]

              --library PLACE  The folder or git URL of stubd's source. Where there is no Package.swift, one is then
                               written too, so that `swift test` runs the sample

            Example:
              stubd init demo --library ~/src/stubd
            """
        case .schema:
            """
            Prints the JSON Schema of a config or of a rule file, or the OpenAPI description of the admin API.

            Usage:
              stubd schema config | rules | admin

            Example:
              stubd schema rules > .stubd/rules.schema.json
            """
        case .completions:
            """
            Prints completions for a shell. `make install` and the packages put them in place.

            Usage:
              stubd completions bash | zsh | fish

            Example:
              stubd completions fish > ~/.config/fish/completions/stubd.fish
            """
        case .check:
            """
            Reads the config, the stubs and their fixtures, reports every fault, and counts the rules that load and
            those that are left out. It also warns of rules that can never win, and of fixtures that are unused or
            are not the JSON that their names say. Exits 1 if a file is invalid, or if a path gives no rule because all
            of its stubs are left out.

            Usage:
              stubd check [--config FILE] [--stubs PATH]... [--strict]

            \(Self.fileFlagsHelp)
              --strict         Exit 1 for warnings too

            Example:
              stubd check --stubs Tests/stubs
            """
        case .run:
            """
            Starts a daemon on a free port, runs a command, and ends with its exit code. Misses are summed up on
            standard error. The command gets STUBD_URL, STUBD_ADMIN_URL, and the variables that make curl, git, Python,
            Node, Go and the AWS SDKs use stubd as their proxy and trust its CA. A missing command exits 127.

            Usage:
              stubd run [FLAGS] -- COMMAND [ARGUMENT]...

            \(Self.fileFlagsHelp)
            \(Self.upstreamFlagsHelp)
            \(Self.http2Help)
              --fail FAILURE   Answer every request outside sandboxes with this failure
              --port N         This port in place of a free one
              --alias NAME     Another name for stubd's own address, such as its container's. Can repeat
              --wiremock-admin Also serve WireMock's admin API at /__admin
              --strict         Exit 1 if there was a miss, even if the command succeeded

            Example:
              stubd run --fail server-error -- curl https://api.example.test/receipts
            """
        case .record:
            """
            Listens as the daemon does, passes each request to a real service, and writes the exchanges as rule files
            and fixtures, with secrets taken out. It reads no config and no stubs unless they are named.

            Usage:
              stubd record --upstream URL --out DIR [FLAGS]

              --out DIR        The folder to write to. It is made if it is not there
              --force          Overwrite files. Without this, a recording takes another name
              --redact A,B     More names of headers, query items and keys that hold secrets. Can repeat
              --keep A,B       Names whose values stay, although they look secret or new on each run. Can repeat
            \(Self.upstreamFlagsHelp)
            \(Self.http2Help)
              --config, --stubs, --port, --bind, --alias, --fail, --quiet, --log
                               As for the daemon. A request that a rule answers is not recorded

            Example:
              stubd record --upstream https://staging.example.test --out stubs
            """
        case .ca:
            """
            Prints the certificate of your own CA as PEM. It is made on first need, and stubd never installs it.
            Whoever has its key can pose as any site to a client that trusts it, so trust it as narrowly as you can.

            Usage:
              stubd ca [--path] [--renew]

              --path           Print the file's path in its place
              --renew          Move the CA aside and make a new one, as when it has expired or is damaged.
                               Then trust the new one, and restart any daemon

            To trust it:
              One command      stubd run -- COMMAND
              curl             curl --cacert "$(stubd ca --path)"
              Python, Node     Set SSL_CERT_FILE and REQUESTS_CA_BUNDLE, or NODE_EXTRA_CA_CERTS, to that path
              iOS simulator    xcrun simctl keychain booted add-root-cert "$(stubd ca --path)"
              iOS device       Send it the file and install the profile. Then turn it on in Settings, under
                               General > About > Certificate Trust Settings
              macOS            security add-trusted-cert -k ~/Library/Keychains/login.keychain-db "$(stubd ca --path)"

            Example:
              stubd ca > stubd-ca.pem
            """
        case .import:
            """
            Writes WireMock, Mocktail, HAR, OpenAPI, DVR or Postman files as rule files that answer the same.
            It warns of what it leaves out, and of credentials in a HAR. Exits 1 if a file is invalid.

            Usage:
              stubd import PATH... --out DIR [--force]

              --out DIR        The folder to write to. It is made if it is not there
              --force          Overwrite files. Without this, nothing is written if one of them exists
              --config FILE    A config whose seed, volatile, keep and wiremockGlobalTemplating are used
              --wiremock-global-templating
                               Every WireMock response is a template, also one that names no transformer

            Example:
              stubd import openapi.yaml --out stubs
            """
        case .sweep:
            """
            Runs a command cleanly to learn its requests, and then once for each request and failure.
            The command sends its requests to $STUBD_URL, or obeys the proxy variables, as under `stubd run`.
            Exits 0 only if every row passes.

            Usage:
              stubd sweep [FLAGS] -- COMMAND [ARGUMENT]...

            \(Self.fileFlagsHelp)
            \(Self.upstreamFlagsHelp)
            \(Self.http2Help)
              --failures A,B   Failures, or the tables standard, full, thorough, websocket, http2, grpc and none.
                               The default is full, and a protocol's table for the requests that it fits
              --thorough       Try more failures, also fail the requests that only a failure brings about,
                               and fail the rows that are undecided or a retry-storm
              --timeout TIME   How long one run may take (10s)
              --error-exit 1,20-30
                               The exit codes that report an error. Any other then counts as a crash
              --check COMMAND  A shell command that runs after each row, and fails it by exiting non-zero.
                               It gets the row's variables, with $STUBD_ROW and $STUBD_EXIT_CODE
              --same-output    Fail a row that succeeds with other standard output than the clean run's
              --persistent     A failure fires from its request on, and not just once
              --mutate         Also change the fields of each JSON answer, in up to 200 ways
              --mutations N    The same, in up to N ways
              --seed N         Chooses among those changes
              --only ROW       Run one row, such as 'GET /a: timeout'
              --shard K/N      Run the Kth of N parts of the rows, as one job of a CI matrix
              --jobs N         How many rows run at once (twice the cores, and more while the cores are idle)
              --report FILE    Also write a .json, .xml (JUnit) or .html report. Can repeat
              --baseline FILE  The findings that this file lists pass, and any change from the file fails
              --update-baseline
                               Write this run's outcomes to that file
              --coverage FILE  Add the rows that ran to this file, for `stubd coverage`

            Example:
              stubd sweep --thorough --timeout 3s -- sh -c 'curl --fail --max-time 1 "$STUBD_URL/receipts"'
            """
        case .coverage:
            """
            Holds the rows that tests have run against every endpoint of the stubs, and every endpoint that a test
            called. An endpoint is covered when each failure that applies to it was tried. The files are those that
            STUBD_COVERAGE and `stubd sweep --coverage` write.

            Usage:
              stubd coverage [--stubs PATH]... [--failures A,B] [--min PERCENT] [--report FILE] FILE...

            \(Self.fileFlagsHelp)
              --failures A,B   Failures, or the tables standard, full (the default), thorough, websocket, http2 and grpc
              --min PERCENT    Exit 1 if a smaller share of the endpoints is covered
              --report FILE    Also write a .json or .html report. Can repeat

            Example:
              stubd coverage --stubs openapi.yaml --min 80 coverage.jsonl
            """
        case .drift:
            """
            Sends the request of each GET rule to the real service, and compares the status and the shape of the JSON.
            Or holds every rule and fixture against an OpenAPI spec. A field that is gone, another type or another
            status is drift. A new field is a note. Exits 1 on drift, or if no rule could be checked.

            Usage:
              stubd drift --upstream URL [--header 'NAME: VALUE']... [--param NAME=VALUE]... [FLAGS]
              stubd drift --openapi FILE [FLAGS]

            \(Self.fileFlagsHelp)
              --upstream URL   The real service. HOST=URL is for the rules of that host. Can repeat
              --upstream-ca FILE, --upstream-timeout TIME
                               The authorities to trust for it, and how long it may be silent (30s)
              --header 'NAME: VALUE'
                               Added to each request, as for credentials. It is never printed. Can repeat
              --param NAME=VALUE
                               For a {NAME} in a path, or a query item that may have any value. Can repeat
              --openapi FILE   The spec, in place of the service
              --report FILE    Also write a .json, .xml (JUnit) or .html report. Can repeat

            Example:
              stubd drift --upstream https://staging.example.test --header "Authorization: Bearer $TOKEN"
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
