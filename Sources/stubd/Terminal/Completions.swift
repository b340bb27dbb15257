import StubdCore

/// Scripts that make shells complete commands, flags and the names of failures. They are made from `Arguments.Command`,
/// which the parser uses too, so that the two agree.
enum Completions {
    private typealias Command = Arguments.Command

    private static let commandNames: String = Command.named.map(\.rawValue).joined(separator: " ")
    private static let logFormats: String = Arguments.logFormats.joined(separator: " ")
    /// The flags whose value is a path.
    private static let fileFlags: [String] = [
        "--config", "--stubs", "--out", "--report", "--upstream-ca", "--library", "--baseline", "--coverage",
        "--openapi",
    ]
    /// The shell runs this at each completion, so that the config's own failures are offered too.
    private static let listFailuresCommand: String = "stubd failures 2>/dev/null | cut -d' ' -f1"

    static func script(for shell: String) -> String {
        switch shell {
        case "zsh": zsh
        case "fish": fish
        default: bash
        }
    }

    // MARK: bash and zsh

    /// A `case` pattern that matches each flag whose value is a path.
    private static var fileFlagsPattern: String { fileFlags.joined(separator: "|") }

    /// A `case` pattern that matches each flag that takes a value.
    private static var valueFlagsPattern: String {
        let allFlags = Set(Command.allCases.flatMap(\.flags))
        return allFlags.subtracting(Arguments.switches).sorted().joined(separator: "|")
    }

    /// The arms of a `case` on the command's name. Each sets `offer` to the words that can follow that command.
    private static var caseArms: String {
        func arm(_ pattern: String, offering words: [String]) -> String {
            "        \(pattern)) offer='\(words.joined(separator: " "))' ;;"
        }

        var arms = Command.named.map { arm($0.rawValue, offering: $0.operandChoices + $0.flags) }
        arms.append(arm("*", offering: Command.serve.flags))
        return arms.joined(separator: "\n")
    }

    private static var bash: String {
        """
        _stubd() {
            local word="${COMP_WORDS[COMP_CWORD]}" offer
            COMPREPLY=()
            if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then return; fi
            case "${COMP_WORDS[1]}" in
        \(caseArms)
            esac
            if ((COMP_CWORD == 1)); then offer="\(commandNames) $offer"; fi
            case "${COMP_WORDS[COMP_CWORD - 1]}" in
                --fail | --failures) offer=$(\(listFailuresCommand)) ;;
                --log) offer='\(logFormats)' ;;
                import|init|coverage|\(valueFlagsPattern)) [[ $word == -* ]] || return 0 ;;
            esac
            while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -W "$offer" -- "$word")
        }
        complete -o default -F _stubd stubd

        """
    }

    private static var zsh: String {
        """
        #compdef stubd
        _stubd() {
            local offer
            if ((${words[(i)--]} < CURRENT)); then _files; return; fi
            case "${words[2]}" in
        \(caseArms)
            esac
            if ((CURRENT == 2)); then offer="\(commandNames) $offer"; fi
            case "${words[CURRENT - 1]}" in
                --fail | --failures) offer=$(\(listFailuresCommand)) ;;
                --log) offer='\(logFormats)' ;;
                import|init|coverage|\(fileFlagsPattern)) [[ ${words[CURRENT]} == -* ]] || { _files; return; } ;;
                \(valueFlagsPattern)) return 1 ;;
            esac
            compadd -- ${=offer}
        }
        if [[ ${funcstack[1]} == _stubd ]]; then _stubd "$@"; else compdef _stubd stubd; fi

        """
    }

    // MARK: fish

    /// Each line is one call of fish's `complete`. See https://fishshell.com/docs/current/cmds/complete.html.
    private static var fish: String {
        let noCommandYet = "not __fish_seen_subcommand_from \(commandNames)"

        // Files are offered only after the commands that take a path or a program.
        var options = ["-f", "-n '__fish_seen_subcommand_from import init run sweep coverage' -F"]
        for command in Command.named {
            options.append("-n '\(noCommandYet)' -a \(command.rawValue) -d '\(command.summary)'")
        }

        for command in Command.allCases {
            let condition = command == .serve ? noCommandYet : "__fish_seen_subcommand_from \(command.rawValue)"
            for choice in command.operandChoices {
                options.append("-n '\(condition)' -a \(choice)")
            }
            for flag in command.flags {
                let name = flag.dropFirst("--".count)
                options.append("-n '\(condition)' -l \(name)\(fishValueOptions(of: flag))")
            }
        }
        return options.map { "complete -c stubd \($0)\n" }.joined()
    }

    /// Returns the options that tell fish what can follow a flag. `-r -F` is a path, and `-x` is any other value.
    private static func fishValueOptions(of flag: String) -> String {
        switch flag {
        case "--fail", "--failures": " -x -a \"(\(listFailuresCommand))\""
        case "--log": " -x -a '\(logFormats)'"
        case _ where Arguments.switches.contains(flag): ""
        case _ where fileFlags.contains(flag): " -r -F"
        default: " -x"
        }
    }
}
