/// The exit codes that stubd gives, or reads from a command.
enum ExitCode {
    /// The input is bad, or there are findings.
    static let failure: Int32 = 1
    static let wrongUsage: Int32 = 2
    /// What coreutils' `timeout` gives for a command that it had to end.
    static let timedOut: Int32 = 124
    /// What a shell gives for a command that it cannot find.
    static let commandNotFound: Int32 = 127

    /// A shell reports a death by signal as this plus the signal's number.
    private static let signalOffset: Int32 = 128
    private static let standardSignals: ClosedRange<Int32> = 1...31

    /// Returns the code that a shell gives for a command that died of this signal.
    static func forSignal(_ signal: Int32) -> Int32 {
        signalOffset + signal
    }

    /// Returns the signal that a shell means by this code, or nil if it is an ordinary code.
    static func signal(meantBy code: Int32) -> Int32? {
        let signal = code - signalOffset
        return standardSignals.contains(signal) ? signal : nil
    }
}
