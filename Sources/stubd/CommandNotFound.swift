import StubdCore

/// The command that `stubd run` or `stubd sweep` was given does not exist.
struct CommandNotFound: Error, CustomStringConvertible {
    let name: String

    var description: String {
        "cannot find the command \(name.quoted); check its name, PATH, and that it is executable"
    }
}
