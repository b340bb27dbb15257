import StubdCore

/// The types and the keys of some JSON values, such as the items of a list, without the values themselves.
struct JSONShape {
    /// Stands for every key of an object that is a dictionary of ids or dates.
    private static let anyKey: String = "*"

    private let values: [JSON]
    /// Whether a string with a tag in it stands for any value.
    private let isTemplate: Bool

    init(_ values: [JSON], isTemplate: Bool = false) {
        self.values = values.filter { !(isTemplate && $0.string?.holdsTemplateTag == true) }
        self.isTemplate = isTemplate
    }

    /// How the service's shape differs from this one, which is the stub's.
    func differences(to real: JSONShape, at path: String) -> [DriftRow.Difference] {
        let ownTypes = Set(values.map(\.typeName))
        let realTypes = Set(real.values.map(\.typeName))
        guard let first = values.first, !real.values.isEmpty else { return [] }

        var differences: [DriftRow.Difference] = []
        let otherTypes = realTypes.subtracting(ownTypes)
        if !otherTypes.isEmpty {
            let message =
                "the stub has \(ownTypes.sorted().listed("or")), and the service gives \(otherTypes.sorted().listed("or"))"
            // A null says nothing of the type that the field has when it is set.
            let isUnsetInStub = values.allSatisfy(\.isNull)
            differences.append(
                DriftRow.Difference(isNote: isUnsetInStub, message: message, path: path, offset: first.offset))
        }
        return differences + differencesOfMembers(to: real, at: path) + differencesOfItems(to: real, at: path)
    }

    private func differencesOfItems(to real: JSONShape, at path: String) -> [DriftRow.Difference] {
        let items = values.flatMap { $0.items ?? [] }
        let realLists = real.values.compactMap(\.items)
        guard let first = items.first, !realLists.isEmpty else { return [] }

        guard realLists.contains(where: { !$0.isEmpty }) else {
            return [
                .note("the service's list is empty, so its items were not compared", at: path, offset: first.offset)
            ]
        }
        return JSONShape(items, isTemplate: isTemplate).differences(
            to: JSONShape(Array(realLists.joined())), at: path + "[*]")
    }

    private func differencesOfMembers(to real: JSONShape, at path: String) -> [DriftRow.Difference] {
        let objects = values.filter { $0.memberList != nil }
        let realObjects = real.values.filter { $0.memberList != nil }
        guard !objects.isEmpty, !realObjects.isEmpty else { return [] }

        let valuesByKey = Self.valuesByKey(of: objects)
        let realValuesByKey = Self.valuesByKey(of: realObjects)
        var differences: [DriftRow.Difference] = []
        for (key, ownValues) in valuesByKey.sorted(by: { $0.value[0].offset < $1.value[0].offset }) {
            let keyPath = key == Self.anyKey ? path + ".*" : path.appending(key: key)
            let offset = ownValues[0].offset
            if let realValues = realValuesByKey[key] {
                differences += JSONShape(ownValues, isTemplate: isTemplate).differences(
                    to: JSONShape(realValues), at: keyPath)
            } else if key == Self.anyKey {
                differences.append(.note("the service has no entry, so none was compared", at: keyPath, offset: offset))
            } else if ownValues.count < objects.count {
                let message = "only some of the stub's objects have this field, and none of the service's does"
                differences.append(.note(message, at: keyPath, offset: offset))
            } else {
                differences.append(.drift("the service no longer has this field", at: keyPath, offset: offset))
            }
        }

        let newKeys = realValuesByKey.keys.filter { valuesByKey[$0] == nil && $0 != Self.anyKey }.sorted()
        return differences
            + newKeys.map {
                .note("the service has this new field", at: path.appending(key: $0), offset: objects[0].offset)
            }
    }

    private static func valuesByKey(of objects: [JSON]) -> [String: [JSON]] {
        var valuesByKey: [String: [JSON]] = [:]
        for member in objects.flatMap({ $0.members ?? [] }) {
            valuesByKey[isData(member.key) ? anyKey : member.key, default: []].append(member.value)
        }
        return valuesByKey
    }

    /// Whether a key is a number, a date or an id, and so is no field's name. A name has few digits, as `sha256` does,
    /// or has them after a word and an underscore, as `iso_3166_1` does.
    private static func isData(_ key: String) -> Bool {
        let (word, number) = key.cut(at: "_")
        let isNumberedWord = number?.utf8.allSatisfy { $0.isDigit || $0 == UInt8(ascii: "_") } ?? false
        if isNumberedWord, word.utf8.allSatisfy(\.isLetter) { return false }

        let digitCount = key.utf8.count(where: \.isDigit)
        return digitCount > 4 || (digitCount > 0 && !key.utf8.contains(where: \.isLetter))
    }
}
