/// The frame and the style that the HTML reports share. A page has no script, and fetches nothing.
package enum ReportPage {
    /// - Parameter body: Markup, in which any text of the user's is escaped already.
    package static func html(title: String, body: String) -> String {
        """
        <!DOCTYPE html>
        <html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
        <title>\(title)</title><style>\(style)</style></head><body>\(body)
        </body></html>

        """
    }

    private static let style: String = """
        :root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
        body { margin: 0 } main { padding: 1rem 2rem 50vh } h1 { font-size: 1.4rem } h2 { font-size: 1.1rem }
        h3 { font-size: .9rem; margin: .8rem 0 .2rem } .matrix { overflow-x: auto } table { border-spacing: 2px }
        th { font-weight: normal; text-align: left; white-space: nowrap; padding: 0 } th[scope=row] { padding-right: 1rem }
        th[scope=col] { vertical-align: bottom } th span { writing-mode: vertical-rl; rotate: 180deg; padding: .3rem .2rem }
        td { padding: 0 } td a, td span { display: block; width: 1.8rem; line-height: 1.8rem; text-align: center }
        .passes, .fails, .doubt, .skipped { border-radius: 4px; color: inherit; text-decoration: none }
        .passes { background: #2a84 } .fails { background: #c62828; color: #fff; font-weight: bold } .skipped { background: #8882 }
        .doubt { background: #f9a825; color: #000; font-weight: bold }
        .changes a { display: inline-block; padding: 0 .4rem; margin: 1px 0 }
        aside { display: none; position: fixed; inset: auto 0 0; max-height: 45vh; overflow: auto; padding: 0 2rem 1rem;
          background: Canvas; border-top: 2px solid #888 }
        aside:target { display: block } .close { float: right; margin-top: 1rem }
        pre { margin: 0; padding: .5rem; background: #8882; white-space: pre-wrap; overflow-wrap: anywhere }
        """
}
