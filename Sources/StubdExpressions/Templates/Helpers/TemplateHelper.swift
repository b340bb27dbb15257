import StubdCore

/// One function that a template can call. Names and meanings are WireMock's.
struct TemplateHelper: Sendable {
    /// What a helper does when it is used as a block, `{{#name}}…{{/name}}`.
    enum BlockUse: Sendable {
        /// It cannot be used as a block.
        case none
        /// The filled-in content is its first argument.
        case content
        /// Its result chooses between the content and the `else` part.
        case condition
        /// The content is written once for each item or member of its result.
        case loop
        /// Its result becomes `this` inside the content, as in `#with`.
        case scope
        /// For a block that names a variable, as in `{{#items}}`. It acts as `loop` for a list, or else as `scope`.
        case section
    }

    /// The literal arguments and options of a call. They can be checked as soon as the rule loads.
    struct Literals {
        /// Nil for an argument that is only known when a request comes.
        let arguments: [String?]
        let options: [String: String]
        let context: WorkContext
    }

    /// The evaluated arguments and options of a call. `input[0]` is the first argument, or `.missing` if there is none.
    struct Input {
        let arguments: [TemplateValue]
        let options: [String: TemplateValue]
        let run: TemplateRun

        subscript(index: Int) -> TemplateValue { index < arguments.count ? arguments[index] : .missing }
        func flag(_ name: String, default fallback: Bool = false) -> Bool { options[name]?.isTrue ?? fallback }
        func int(_ name: String) -> Int? { options[name].flatMap { Int($0.text) } }
        func double(_ name: String) -> Double? { options[name].flatMap { Double($0.text) } }

        /// Stores the value in the variable that the argument at `index` names. With no such argument, returns it.
        func assignOrReturn(_ value: TemplateValue, nameAt index: Int) -> TemplateValue {
            guard index < arguments.count else { return value }
            run.variables[arguments[index].text] = value
            return .nothing
        }
    }

    /// Every helper, by name.
    static let all: [String: TemplateHelper] = [
        logicHelpers, textHelpers, dataHelpers, randomHelpers, timeHelpers, xmlHelpers,
    ]
    .reduce(into: [:]) { all, group in all.merge(group) { _, later in later } }
    /// WireMock's helpers that read from the machine. They are listed so that `{{hostname}}` is an error, and is not
    /// read as a variable with no value.
    static let refused: Set<String> = ["hostname", "systemValue"]
    /// The helper behind a block that names a variable, as in `{{#items}}`.
    static let section: TemplateHelper = TemplateHelper(1...1, block: .section) { input in input[0] }

    let blockUse: BlockUse
    let run: @Sendable (Input) throws(StubError) -> TemplateValue
    private let argumentCounts: ClosedRange<Int>
    /// Whether its first argument is a JSON document, in which it looks at only a part.
    let searchesJSON: Bool
    private let options: [String]
    private let check: @Sendable (Literals) throws(StubError) -> Void

    /// `check` validates the literal arguments, so that a mistake shows when the rule loads and not on a request.
    init(
        _ argumentCounts: ClosedRange<Int>, options: [String] = [], block: BlockUse = .none, searchesJSON: Bool = false,
        check: @escaping @Sendable (Literals) throws(StubError) -> Void = { _ in },
        run: @escaping @Sendable (Input) throws(StubError) -> TemplateValue
    ) {
        self.argumentCounts = argumentCounts
        self.options = options
        self.check = check
        self.run = run
        self.searchesJSON = searchesJSON
        blockUse = block
    }

    /// The fewest arguments that the tag itself must have. A block's content may count as one argument.
    func leastArguments(isBlock: Bool) -> Int {
        let contentIsArgument = isBlock && blockUse == .content
        return argumentCounts.lowerBound - (contentIsArgument ? 1 : 0)
    }

    /// What is wrong with a call of this helper, as far as can be told before a request comes.
    func problem(with call: Template.Call, isBlock: Bool, context: WorkContext) -> String? {
        if isBlock, blockUse == .none { return "\(call.name) is not a block; remove the # and the closing tag" }

        // A block's content is a first argument whose value is not known yet.
        let content: [String?] = isBlock && blockUse == .content ? [nil] : []
        guard argumentCounts.contains(content.count + call.arguments.count) else {
            let least = leastArguments(isBlock: isBlock)
            let most = argumentCounts.upperBound - content.count
            let expected =
                if least == most {
                    counted(least, "argument")
                } else if call.arguments.count < least {
                    "at least \(counted(least, "argument"))"
                } else {
                    "at most \(counted(most, "argument"))"
                }
            return "\(call.name) takes \(expected), found \(call.arguments.count)"
        }

        if let unknown = call.options.keys.sorted().first(where: { !options.contains($0) }) {
            let advice = options.isEmpty ? "remove it" : Spelling.advice(for: unknown, in: options)
            return "\(call.name) has no option \(unknown.quoted); \(advice)"
        }

        do {
            let arguments = content + call.arguments.map(\.literalText)
            try check(
                Literals(arguments: arguments, options: call.options.compactMapValues(\.literalText), context: context))
            return nil
        } catch {
            return error.description
        }
    }
}

extension Template.Expression {
    /// Nil unless the expression is a literal.
    var literalText: String? {
        guard case .literal(let json) = self else { return nil }
        return json.string ?? json.text
    }
}
