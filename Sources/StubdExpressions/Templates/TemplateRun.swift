import StubdCore

/// Fills in the templates of one response, within the limits on steps and size.
package final class TemplateRun {
    package typealias Escaping = StubResponse.Templating.Escaping

    /// What one level of blocks makes visible to the tags inside it.
    private struct Scope {
        /// The value of `this`.
        var item: TemplateValue
        /// Loop variables such as `@index`, and the names bound by `as |item index|`.
        var names: [String: TemplateValue] = [:]
    }

    /// One iteration of a loop. The key is an index or a member's name.
    private typealias LoopEntry = (key: TemplateValue, value: TemplateValue)

    /// In all, a run may handle this many times `limits.templateBytes`.
    private static let handledBytesFactor: Int = 8
    /// A helper is charged one step for this many items of a list that it takes or returns.
    private static let itemsPerStep: Int = 64

    let context: WorkContext
    let jsonParser: TemplateJSONParser
    /// Milliseconds since 1970, the same for every tag of a response.
    let now: Int
    var random: SeededRandom
    /// The variables that helpers such as `assign` have defined.
    var variables: [String: TemplateValue] = [:]
    private let root: TemplateValue
    /// The XML that was searched last. It is mostly the request's body, which is then parsed once for all tags.
    private var lastXML: (text: String, source: XMLSource)?
    private var scopes: [Scope] = []
    private var steps: Int = 0
    /// The bytes of the output, and also of the arguments and results of helpers. If only the output counted, a loop
    /// could process large texts without limit, as long as it wrote none of them.
    private var bytesHandled: Int = 0

    /// - Parameters:
    ///   - request: What the template reads as `request`.
    ///   - parameters: What it reads as `parameters`.
    ///   - now: Milliseconds since 1970.
    ///   - random: Decides every random value.
    ///   - context: The regex library and the limits.
    ///   - jsonParser: Knows the request's parsed body.
    package init(
        request: TemplateValue, parameters: JSON?, now: Int, random: SeededRandom, context: WorkContext,
        jsonParser: TemplateJSONParser
    ) {
        self.now = now
        self.random = random
        self.context = context
        self.jsonParser = jsonParser
        root = .table(names: []) { name in
            switch name {
            case "request": request
            case "parameters": .json(parameters ?? .null)
            default: .missing
            }
        }
    }

    package func render(_ template: Template, escaping: Escaping = .none) throws(StubError) -> [UInt8] {
        resetVariables()
        return try captured(template.nodes, escaping: escaping)
    }

    /// Fills in texts that follow one another, so that a JSON string can start in one and end in the next.
    package func render(inTurn templates: [Template], escaping: Escaping) throws(StubError) -> [[UInt8]] {
        resetVariables()
        var output = TemplateOutput(escaping: escaping, context: context, jsonParser: jsonParser)
        return try templates.map { (template) throws(StubError) in
            let start = output.bytes.count
            try write(template.nodes, to: &output)
            return Array(output.bytes[start...])
        }
    }

    /// Charges work to this run, and throws if that takes it past a limit.
    func spend(steps newSteps: Int = 0, bytes: Int = 0) throws(StubError) {
        let limits = context.limits
        let mostBytesHandled = Self.handledBytesFactor * limits.templateBytes
        // The amounts are capped so that the sums cannot overflow.
        steps += min(newSteps, limits.templateSteps + 1)
        bytesHandled += min(bytes, mostBytesHandled)

        if steps > limits.templateSteps {
            throw StubError(
                .invalidInput,
                "it takes more than \(limits.templateSteps) steps; shorten its loops, or raise limits.templateSteps")
        }
        if bytes > limits.templateBytes {
            throw TemplateOutput.tooLarge(for: limits)
        }
        if bytesHandled > mostBytesHandled {
            throw StubError(
                .invalidInput,
                "its helpers handle more than \(mostBytesHandled) bytes of text; move them out of its loops, "
                    + "or raise limits.templateBytes")
        }
    }

    /// Charges for a search by JSONPath that took this many of its own steps.
    func spend(jsonPathSteps: Int) throws(StubError) {
        try spend(steps: jsonPathSteps / Self.itemsPerStep)
    }

    private func resetVariables() {
        variables = [:]
        scopes = [Scope(item: root)]
    }

    /// Writes nodes to an output of their own, and returns its bytes.
    private func captured(_ nodes: [Template.Node], escaping: Escaping) throws(StubError) -> [UInt8] {
        var output = TemplateOutput(escaping: escaping, context: context, jsonParser: jsonParser)
        try write(nodes, to: &output)
        try spend(bytes: output.bytes.count)
        return output.bytes
    }

    private func write(_ nodes: [Template.Node], to output: inout TemplateOutput) throws(StubError) {
        try spend(steps: 1 + nodes.count)
        for node in nodes {
            switch node {
            case .text(let text): try output.add(text)
            case .value(let expression, let isRaw): try output.add(value(of: expression), isRaw: isRaw)
            case .block(let block): try write(block, to: &output)
            }
        }
    }

    private func write(_ block: Template.Block, to output: inout TemplateOutput) throws(StubError) {
        let call = block.call
        if call.helper.blockUse == .content {
            let content = TemplateValue.text(try captured(block.content, escaping: .none).lossyText)
            return try output.add(result(of: call, content: content), isRaw: false)
        }

        let subject = try result(of: call)
        guard subject.isTrue else { return try write(block.otherwise, to: &output) }
        switch call.helper.blockUse {
        case .condition:
            try write(block.content, to: &output)
        case .loop:
            try writeLoop(block, over: subject, to: &output)
        case .section where subject.itemCount != nil:
            try writeLoop(block, over: subject, to: &output)
        case .section, .scope, .content, .none:
            try write(block, in: Scope(item: subject), binding: [subject], to: &output)
        }
    }

    private func writeLoop(_ block: Template.Block, over subject: TemplateValue, to output: inout TemplateOutput)
        throws(StubError)
    {
        let entries = Self.loopEntries(of: subject)
        if entries.isEmpty { try write(block.otherwise, to: &output) }
        for (index, entry) in entries.enumerated() {
            let scope = Self.loopScope(for: entry, at: index, of: entries.count)
            try write(block, in: scope, binding: [entry.value, entry.key], to: &output)
        }
    }

    private static func loopEntries(of subject: TemplateValue) -> AnyRandomAccessCollection<LoopEntry> {
        // A list from the request may be huge, so its entries are made one at a time.
        if case .json(let json) = subject, let items = json.itemList {
            return AnyRandomAccessCollection(items.indices.lazy.map { (key: .int($0), value: .json(items[$0])) })
        }

        var entries: [LoopEntry] = []
        if let items = subject.items {
            entries = items.enumerated().map { index, item in (key: .int(index), value: item) }
        } else if let members = subject.entries {
            entries = members.map { name, value in (key: .text(name), value: value) }
        }
        return AnyRandomAccessCollection(entries)
    }

    private static func loopScope(for entry: LoopEntry, at index: Int, of count: Int) -> Scope {
        let names: [String: TemplateValue] = [
            "@index": .int(index),
            "@index_1": .int(index + 1),
            "@key": entry.key,
            "@first": .bool(index == 0),
            "@last": .bool(index == count - 1),
            "@odd": .bool(index % 2 == 1),
            "@even": .bool(index % 2 == 0),
        ]
        return Scope(item: entry.value, names: names)
    }

    /// Writes a block's content inside `scope`, with `values` bound to the names in the block's `as |…|`.
    private func write(
        _ block: Template.Block, in scope: Scope, binding values: [TemplateValue], to output: inout TemplateOutput
    )
        throws(StubError)
    {
        scopes.append(scope)
        defer { scopes.removeLast() }
        for (name, value) in zip(block.bindings, values) { scopes[scopes.count - 1].names[name] = value }
        try write(block.content, to: &output)
    }

    private func value(of expression: Template.Expression) throws(StubError) -> TemplateValue {
        switch expression {
        case .literal(let json): return .json(json)
        case .call(let call): return try result(of: call)
        case .variable(let variable): return lookUp(variable)
        }
    }

    private func lookUp(_ variable: Template.Variable) -> TemplateValue {
        let visibleScopes = scopes.prefix(max(1, scopes.count - variable.levelsUp))
        guard !variable.startsAtCurrentItem, let firstName = variable.names.first else {
            let currentItem = visibleScopes.last?.item ?? root
            return variable.names.reduce(currentItem) { value, name in value[name] }
        }
        let start = lookUp(firstName, in: visibleScopes)
        return variable.names.dropFirst().reduce(start) { value, name in value[name] }
    }

    /// Looks in the scopes from the innermost outwards, and then among the variables that helpers have defined.
    private func lookUp(_ name: String, in visibleScopes: ArraySlice<Scope>) -> TemplateValue {
        if name == "@root" { return root }
        for scope in visibleScopes.reversed() {
            let value = scope.names[name] ?? scope.item[name]
            if !value.isMissing { return value }
        }
        return variables[name] ?? .missing
    }

    /// Runs a helper. A block's filled-in `content` becomes its first argument.
    private func result(of call: Template.Call, content: TemplateValue? = nil) throws(StubError) -> TemplateValue {
        var arguments = try call.arguments.map(value)
        if let content { arguments.insert(content, at: 0) }
        // Options are evaluated in a fixed order, so that one seed always gives the same random values.
        var options: [String: TemplateValue] = [:]
        for name in call.options.keys.sorted() { options[name] = try call.options[name].map(value) }

        let result = try call.helper.run(TemplateHelper.Input(arguments: arguments, options: options, run: self))
        // Searching the parsed body does not handle its text.
        if call.helper.searchesJSON, case .text(let text) = arguments[0], jsonParser.parsedBody(ifEqualTo: text) != nil
        {
            arguments.removeFirst()
        }
        try spend(onHandling: arguments + [result])
        return result
    }

    /// Charges for one call of a helper, by the size of its arguments and its result.
    func xmlSource(of text: String) -> XMLSource {
        if let lastXML, lastXML.text.utf8.elementsEqual(text.utf8) { return lastXML.source }

        let source = XMLSource(text.bytes, context: context)
        lastXML = (text, source)
        return source
    }

    private func spend(onHandling values: [TemplateValue]) throws(StubError) {
        for case .text(let text) in values { try spend(bytes: text.utf8.count) }
        for case .json(let json) in values {
            let itemCount = json.itemList?.count ?? 0
            try spend(steps: itemCount / Self.itemsPerStep, bytes: json.string?.utf8.count ?? 0)
        }
        try spend(steps: 1)
    }
}
