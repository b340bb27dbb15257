/// The version that `stubd --version` and the admin API report.
package let stubdVersion: String = "0.1.0"
