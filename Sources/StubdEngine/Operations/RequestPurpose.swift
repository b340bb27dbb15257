import StubdCore

/// The operation that a request names, and whether that is safe to repeat.
///
/// It is for the protocols that send every operation to one URL: AWS, OAuth, GraphQL, JSON-RPC and SOAP.
package struct RequestPurpose: Sendable {
    /// The headers in which AWS and SOAP name the operation.
    package static let namingHeaders: [String] = ["X-Amz-Target", "SOAPAction"]

    /// The first words of the AWS operations that change nothing.
    private static let awsReadVerbs: [String] = [
        "Get", "List", "Describe", "Query", "Scan", "BatchGet", "BatchDescribe", "TransactGet", "Head", "Search",
        "Lookup", "Filter", "SelectResourceConfig", "SelectAggregateResourceConfig",
    ]
    /// The OAuth grants that count as safe to repeat. `authorization_code` is not among them, because its code is
    /// single-use (https://www.rfc-editor.org/rfc/rfc6749#section-4.1.2).
    private static let repeatableGrants: [String] = [
        "client_credentials",
        "password",
        "urn:ietf:params:oauth:grant-type:jwt-bearer",
        "urn:ietf:params:oauth:grant-type:token-exchange",
        "urn:ietf:params:oauth:grant-type:device_code",
    ]

    /// Such as `GetItem` or `query Me`. Nil if the request names no operation.
    package var name: String?
    package var repeatSafety: RequestFingerprint.RepeatSafety = .unsafe
    package var isGraphQL: Bool = false

    package static func of(_ request: HTTPRequest, context: WorkContext) -> RequestPurpose {
        RequestView(request, matchesAnyHost: true, context: context).purpose
    }

    /// Tries each protocol in turn.
    ///
    /// - Parameters:
    ///   - view: The request.
    ///   - json: Its body, if that is JSON.
    ///   - parameters: The items of its query, and those of its body if that is a form.
    static func detect(in view: RequestView, json: JSON?, parameters: [PercentEncoding.Pair]) -> RequestPurpose {
        func parameter(_ name: String) -> String? {
            parameters.first { $0.name.elementsEqual(name.utf8) }?.value.lossyText
        }
        let headers = view.request.headers

        // AWS names the action in a header, as in `DynamoDB_20120810.GetItem`, or in a parameter.
        if let target = headers["X-Amz-Target"] {
            let action = target.split(separator: ".").last.map(String.init)
            return aws(action: action ?? target)
        }
        if let action = parameter("Action") {
            return aws(action: action)
        }

        if let grant = parameter("grant_type") ?? json?["grant_type"]?.string {
            return oauth(grant: grant)
        }

        // A GraphQL document can be the whole body, a field of a JSON body, or a parameter.
        if MediaType.essence(headers["Content-Type"]) == "application/graphql",
            let purpose = graphQL(query: view.body.lossyText, operationName: parameter("operationName"))
        {
            return purpose
        }
        if let json, let purpose = batch(of: json.itemList ?? [json]) {
            return purpose
        }
        if let query = parameter("query"),
            let purpose = graphQL(query: query, operationName: parameter("operationName"))
        {
            return purpose
        }

        // A SOAP action is a URI in quotes, whose last part names the operation.
        let soapAction = headers["SOAPAction"]?.split { "\"/#:".contains($0) }.last
        return RequestPurpose(name: soapAction.map(String.init))
    }

    private static func aws(action: String) -> RequestPurpose {
        // The verb must be a whole word, so `ListTables` is a read and `Listen` is not.
        let isRead = awsReadVerbs.contains { verb in
            action.hasPrefix(verb) && action.dropFirst(verb.count).first?.isLowercase != true
        }
        return RequestPurpose(name: action, repeatSafety: isRead ? .safe : .unsafe)
    }

    private static func oauth(grant: String) -> RequestPurpose {
        if repeatableGrants.contains(grant) {
            return RequestPurpose(name: grant, repeatSafety: .safe)
        }
        // A refresh whose answer was lost may have spent the refresh token, so only an answered one is safe to repeat.
        if grant == "refresh_token" {
            return RequestPurpose(name: grant, repeatSafety: .safeOnceAnswered)
        }
        return RequestPurpose(name: grant, repeatSafety: .unsafe)
    }

    /// GraphQL and JSON-RPC both take one call or a list of calls. Nil if any item is neither GraphQL nor JSON-RPC.
    private static func batch(of calls: JSON.Items) -> RequestPurpose? {
        var purposes: [RequestPurpose] = []
        for call in calls {
            guard let purpose = purpose(ofCall: call) else { return nil }
            purposes.append(purpose)
        }
        guard purposes.count > 1 else { return purposes.first }

        let names = purposes.compactMap(\.name).joined(separator: ", ")
        let areAllSafe = purposes.allSatisfy { $0.repeatSafety == .safe }
        return RequestPurpose(name: names, repeatSafety: areAllSafe ? .safe : .unsafe)
    }

    private static func purpose(ofCall call: JSON) -> RequestPurpose? {
        if call.isJSONRPCCall {
            return RequestPurpose(name: call["method"]?.string)
        }

        let operationName = call["operationName"]?.string
        if let query = call["query"]?.string {
            return graphQL(query: query, operationName: operationName)
        }
        // A persisted query is sent without its text. It may be a mutation, so it counts as unsafe.
        if call["extensions"]?["persistedQuery"] != nil {
            return RequestPurpose(name: operationName, isGraphQL: true)
        }
        return nil
    }

    private static func graphQL(query: String, operationName: String?) -> RequestPurpose? {
        guard let document = GraphQLDocument(query) else { return nil }

        let operation = document.operation(named: operationName)
        let isQuery = operation?.kind == "query"
        return RequestPurpose(name: operation?.summary, repeatSafety: isQuery ? .safe : .unsafe, isGraphQL: true)
    }
}
