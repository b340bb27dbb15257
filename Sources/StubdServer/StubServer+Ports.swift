import StubdCore
import StubdFormats

extension StubServer {
    /// Opens the main port and those of the config's hosts. They accept requests by the time this returns.
    package func openPorts(pages: AdminPages? = nil, foreignAdmin: (any ForeignAdmin)? = nil) throws(StubError)
        -> DaemonPorts
    {
        let socketsByPort = try bindAllPorts()

        let urls = socketsByPort.map { sockets in "http://\(urlHost):\(sockets[0].port)" }
        let hostURLs = zip(config.hosts, urls.dropFirst()).map { entry, url in (host: entry.host, url: url) }
        let ports = DaemonPorts(url: urls[0], hostURLs: hostURLs, token: makeAdminToken())

        let admin = AdminAPI(server: self, ports: ports, pages: pages, foreign: foreignAdmin)
        let hostDestinations = config.hosts.map { PortDestination(sandbox: main, host: Authority($0.host)) }
        let destinations = [PortDestination(sandbox: main, admin: admin)] + hostDestinations

        var listeners: [Listener] = []
        for (sockets, destination) in zip(socketsByPort, destinations) {
            for (socket, address) in zip(sockets, addresses) {
                listeners.append(network.listener(on: socket, address: address, for: destination))
            }
        }

        // All are adopted before any listens, so that `stop` closes them all if one fails.
        for listener in listeners { adopt(listener) }
        for listener in listeners {
            do {
                try listener.listen()
            } catch {
                throw Self.portError(error, port: listener.port, address: listener.address, advice: "choose another")
            }
        }
        return ports
    }

    /// The config's token or a random one. A daemon that listens only on loopback needs none.
    private func makeAdminToken() -> String? {
        guard !addresses[0].isLoopback else { return nil }
        return config.token ?? randomHex(words: 2)
    }

    /// Binds the main port, and then the port of each host. Each port gets a socket for each address. If one fails,
    /// they are all closed.
    private func bindAllPorts() throws(StubError) -> [[Socket]] {
        var socketsByPort: [[Socket]] = []
        do throws(StubError) {
            let mainAdvice = "pass another with --port, or --port 0 for any free one"
            socketsByPort.append(try bind(port: config.port, advice: mainAdvice))
            for host in config.hosts {
                let advice = "give \(host.host.quoted) another under \"hosts\""
                socketsByPort.append(try bind(port: host.port, advice: advice))
            }
        } catch {
            for socket in socketsByPort.joined() { socket.release() }
            throw error
        }
        return socketsByPort
    }

    /// Binds the same port number on each address, since a socket on ::1 does not serve 127.0.0.1.
    private func bind(port: Int, advice: String, attempts: Int = 100) throws(StubError) -> [Socket] {
        // Check every address before binding any. The IPv6 wildcard would also overlap our own IPv4 socket.
        for address in addresses {
            do {
                try Socket.checkNoOverlap(with: address, port: port)
            } catch {
                throw Self.portError(error, port: port, address: address, advice: advice)
            }
        }

        var sockets: [Socket] = []
        for address in addresses {
            do {
                sockets.append(try Socket.bound(to: address, port: sockets.first?.port ?? port))
            } catch {
                // On a machine without IPv6, the IPv4 socket is enough.
                if !sockets.isEmpty, error.isAddressUnavailable { break }
                for socket in sockets { socket.release() }

                // The port that the system picked on the first address may be taken on the second.
                if port == 0, error.isAddressInUse, attempts > 1 {
                    return try bind(port: port, advice: advice, attempts: attempts - 1)
                }
                throw Self.portError(error, port: port, address: address, advice: advice)
            }
        }
        return sockets
    }

    private static func portError(_ error: SystemError, port: Int, address: IPAddress, advice: String) -> StubError {
        let message =
            if error.isAddressInUse {
                "port \(port) is already in use on \(address.urlHost); stop what listens there, or \(advice)"
            } else if error.isPermissionDenied {
                "port \(port) needs more rights than this user has; \(advice)"
            } else if error.isAddressUnavailable {
                "cannot bind to \(address.urlHost), which is not an address of this machine; "
                    + "use 127.0.0.1 or another that is"
            } else {
                "cannot listen on \(address.urlHost):\(port): \(error)"
            }
        return StubError(.unavailable, message)
    }
}
