/// The first few items with commas between them, and how many more there are.
func shortList(of items: [String]) -> String {
    let maximumShown = 8
    let shown = items.prefix(maximumShown).joined(separator: ", ")
    guard items.count > maximumShown else { return shown }
    return "\(shown) and \(items.count - maximumShown) more"
}
