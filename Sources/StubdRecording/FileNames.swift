/// Chooses an unused path for each file of a recording.
struct FileNames: Sendable {
    private let folder: OutputFolder
    private let overwrites: Bool
    /// The paths are in lower case, because some file systems ignore case.
    private var claimedPaths: Set<String> = []
    private var lastNumberByName: [String: Int] = [:]
    /// Files that this recording has written under an earlier choice of names, and may replace.
    private let ownPaths: Set<String>

    init(in folder: OutputFolder, overwrites: Bool, ownPaths: Set<String> = []) {
        self.folder = folder
        self.overwrites = overwrites
        self.ownPaths = ownPaths
    }

    /// Returns the first of `stem`, `stem-2`, `stem-3` and so on whose file may be written.
    mutating func claim(_ stem: String, suffix: String) -> String {
        var number = lastNumberByName[stem + suffix] ?? 0
        var candidate: String
        repeat {
            number += 1
            candidate = number == 1 ? stem : "\(stem)-\(number)"
        } while isClaimed(candidate + suffix) || isInTheWay(candidate + suffix)

        lastNumberByName[stem + suffix] = number
        claimedPaths.insert((candidate + suffix).lowercased())
        return candidate
    }

    /// Whether a file from before this recording has the path, and must stay.
    func isInTheWay(_ path: String) -> Bool {
        !overwrites && !isClaimed(path) && !ownPaths.contains(path) && folder.contains(path)
    }

    private func isClaimed(_ path: String) -> Bool { claimedPaths.contains(path.lowercased()) }
}
