/// Random hex digits from the system's secure generator: 16 for each 64-bit word.
package func randomHex(words: Int) -> String {
    var text = ""
    for _ in 0..<words {
        let digits = String(UInt64.random(in: .min ... .max), radix: 16)
        text += String(repeating: "0", count: 16 - digits.utf8.count) + digits
    }
    return text
}
