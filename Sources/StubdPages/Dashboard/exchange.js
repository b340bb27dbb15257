// The pane that shows one request and its response. For a miss, it also shows what would have matched.

/**
 * A request or a response. It has `base64` in place of `body` if the body is not text.
 * @typedef {{headers: Record<string, string | string[]>, body?: string, base64?: string, bodySize: number}} Message
 */

/**
 * A request that no rule matched.
 * @typedef {{method: string, scheme: string, host: string, target: string, reason: string, headers: object,
 *   grpcStatus?: string, nearest: {rule: string, differences: string[]}[]}} Miss
 */

/**
 * A name and its value in a description list.
 * @typedef {[string, (Node | string)[]]} Field
 */

/** In characters. */
const maxShownBodyLength = 100_000;
const maxShownSocketMessages = 100;
/** In characters. */
const maxShownSocketMessageLength = 1000;
const maxIndentDepth = 20;

/** Identifies the exchange that the pane shows or is fetching. */
let shownExchangeKey = "";

async function refreshExchange() {
  const row = traffic.all.find((candidate) => candidate.number === traffic.chosen);
  // A request that is open stays open when the journal drops it to make room.
  if (!row && traffic.chosen) return;

  // A rule's id is its file and line. If the files were saved after the request, that may be another rule's id.
  const isRuleCurrent = Boolean(row?.rule) && row.at >= shown.overview.loadedAt;
  const key = JSON.stringify([traffic.journal, row, isRuleCurrent]);
  if (key === shownExchangeKey) return;
  shownExchangeKey = key;

  if (!row) {
    drawExchangeHint(key, "Choose a request to see its headers and bodies. ↑ and ↓ move through them.");
    return;
  }

  const { request, response } = await fetchExchange(row.number);
  // The user may have chosen another request during the call.
  if (key !== shownExchangeKey) return;
  if (!request) {
    drawExchangeHint(key, "The journal has dropped it for newer ones.");
    return;
  }

  draw(byId("exchange"), key, () => [
    make("h2", {}, printable(`${row.method} ${row.target}`)),
    makeOutcomeLine(row),
    isRuleCurrent && makeButton("Force on this rule", () => forceOn(`rule ${row.rule}`)),
    ...(row.miss ? makeMissSection(request) : []),
    ...(request.webSocket ? makeSocketSection(request.webSocket) : []),
    ...makeMessageSection("Request", request),
    ...(response ? makeMessageSection("Response", response) : []),
  ]);
}

/**
 * @param {number} number
 * @returns {Promise<{request?: any, response?: Message}>} It has no `request` if the journal has dropped that.
 */
async function fetchExchange(number) {
  try {
    return await callAdmin("GET", sandboxRoute(`traffic/${number}`));
  } catch (error) {
    if (error.status === 404) return { request: undefined };
    // Forgetting the key makes the next refresh try again.
    shownExchangeKey = "";
    throw error;
  }
}

/**
 * @param {string} key
 * @param {string} text
 */
function drawExchangeHint(key, text) {
  draw(byId("exchange"), key, () => [make("p", { className: "empty" }, text)]);
}

/**
 * @param {Row} row
 * @returns {HTMLElement}
 */
function makeOutcomeLine(row) {
  const status = make("b", { className: statusClass(row) }, `${row.status ?? "No answer"} `);
  // The outcome is often the rule's id, which the set keeps from showing twice.
  const details = [...new Set([outcome(row), row.rule, row.host, row.http2 && "HTTP/2"])].filter(Boolean);
  return make("p", {}, status, printable(details.join("  ·  ")));
}

/**
 * The newest messages of a WebSocket, oldest first.
 * @param {{sent: number, received: number, messages: {from: string, body?: string, size: number}[]}} log
 * @returns {Child[]}
 */
function makeSocketSection(log) {
  const newest = log.messages.slice(-maxShownSocketMessages);
  const earlierCount = log.sent + log.received - newest.length;
  const fields = newest.map((message) => {
    const text = message.body?.slice(0, maxShownSocketMessageLength) ?? counted(message.size, "byte");
    return [message.from === "client" ? "client" : "stubd", [printable(text)]];
  });

  return [
    make("h3", {}, "Messages"),
    earlierCount > 0 && make("p", { className: "faint" }, `${counted(earlierCount, "earlier message")} not shown`),
    fields.length > 0 && make("div", { className: "card" }, makeFieldList(fields)),
  ];
}

/**
 * @param {string} title
 * @param {Message} message
 * @returns {Child[]}
 */
function makeMessageSection(title, message) {
  const headers = [];
  for (const [name, valueOrValues] of Object.entries(message.headers)) {
    for (const value of [valueOrValues].flat()) headers.push([name, [printable(value)]]);
  }

  const text = indentJSON(message.body ?? "");
  const keptSize = new TextEncoder().encode(message.body).length;
  const isPartial = text.length > maxShownBodyLength || keptSize < message.bodySize;

  return [
    make("h3", {}, title),
    headers.length > 0 && make("div", { className: "card" }, makeFieldList(headers)),
    text && make("pre", {}, printable(text.slice(0, maxShownBodyLength))),
    isPartial && make("p", { className: "faint" }, partialBodyNote(message)),
  ];
}

/**
 * Gives the size of a body that is not shown in full, and says why it is not.
 * @param {Message} message
 * @returns {string}
 */
function partialBodyNote(message) {
  const size = counted(message.bodySize, "byte");
  if (message.base64) return `${size} that are not text`;
  if (message.body) return `${size} of which this is the start`;
  return `${size} that the journal did not keep`;
}

/**
 * @param {Field[]} fields
 * @returns {HTMLElement}
 */
function makeFieldList(fields) {
  const children = fields.flatMap(([name, value]) => [make("dt", {}, printable(name)), make("dd", {}, ...value)]);
  return make("dl", {}, ...children);
}

/**
 * Indents a text if it is JSON. It works on the tokens, since parsing would round large numbers and reorder keys.
 * @param {string} text
 * @returns {string}
 */
function indentJSON(text) {
  try {
    JSON.parse(text);
  } catch {
    return text;
  }

  // This matches a string, an empty array, an empty object, a punctuation mark, or white space.
  const tokens = /"(?:[^"\\]|\\.)*"|\[\s*\]|\{\s*\}|[[\]{},:]|\s+/g;
  let depth = 0;
  const newLine = () => "\n" + "  ".repeat(Math.min(depth, maxIndentDepth));

  return text.replace(tokens, (token) => {
    switch (token) {
      case "[":
      case "{":
        depth += 1;
        return token + newLine();
      case "]":
      case "}":
        depth -= 1;
        return newLine() + token;
      case ",":
        return token + newLine();
      case ":":
        return ": ";
      default:
        return token.trim();
    }
  });
}

/**
 * The reason for a miss, its nearest rules, and a rule that would answer it.
 * @param {Miss} request
 * @returns {Child[]}
 */
function makeMissSection(request) {
  const reason = make("p", {}, printable(request.reason[0].toUpperCase() + request.reason.slice(1)));

  // Adding a rule is not the fix for a CORS preflight, or for a target that is not a path, such as a CONNECT's.
  const headerNames = Object.keys(request.headers).map((name) => name.toLowerCase());
  const isPreflight = headerNames.includes("access-control-request-method");
  if (isPreflight || !request.target.startsWith("/")) return [reason];

  const rule = make("pre", { id: "offered-rule" }, ruleThatMatches(request));
  return [
    reason,
    request.nearest.length > 0 && make("h3", {}, "Nearest rules"),
    ...request.nearest.map(makeNearestRuleCard),
    make("h3", {}, "A rule that would answer it"),
    rule,
    makeCopyButton(rule),
  ];
}

/**
 * @param {Miss} request
 * @returns {string} The rule as it would stand in a rule file.
 */
function ruleThatMatches(request) {
  const origin = isLocal(request.host) ? "" : `${request.scheme}://${request.host}`;
  // These characters have a meaning in a rule's pattern, so they are percent-encoded.
  const target = request.target.replace(/[*{}#]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
  const pattern = JSON.stringify(`${request.method} ${origin}${target}`);
  return `{ "request": ${pattern}, "response": ${responseThatFits(request)} }`;
}

/**
 * @param {Miss} request
 * @returns {string} An empty response in the request's protocol.
 */
function responseThatFits(request) {
  if (request.grpcStatus) return '{ "grpc": { "messages": [""] } }';
  const isHandshake = Object.keys(request.headers).some((name) => name.toLowerCase() === "sec-websocket-key");
  return isHandshake ? '{ "webSocket": {} }' : '{ "json": {} }';
}

/**
 * @param {HTMLElement} rule The element that shows the rule.
 * @returns {HTMLButtonElement}
 */
function makeCopyButton(rule) {
  const button = makeButton("Copy rule", async () => {
    getSelection().selectAllChildren(rule);
    // Only a page from localhost or over HTTPS has the Clipboard API. Any other page copies the selection.
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(rule.textContent);
    } else {
      document.execCommand("copy");
    }
    button.textContent = "Copied";
  });
  return button;
}

/**
 * @param {{rule: string, differences: string[]}} nearest
 * @returns {HTMLElement}
 */
function makeNearestRuleCard(nearest) {
  const fields = nearest.differences.flatMap(differenceFields);
  return make("div", { className: "card" }, make("b", {}, printable(nearest.rule)), makeFieldList(fields));
}

/**
 * Turns a difference such as "path: expected /a/b, got /a/c" into one field for each side. It marks what lies between
 * the start and the end that both sides share.
 * @param {string} text
 * @returns {Field[]}
 */
function differenceFields(text) {
  const [, label, expectedText, sentText] = text.match(/^(.*?):? expected (.*?), got (.*)$/s) ?? [];
  if (!label) return [["differs", [printable(text)]]];

  const expected = [...printable(expectedText)];
  const sent = [...printable(sentText)];

  // A method is marked as a whole. The letters that PUT and POST share mean nothing.
  const maxShared = label === "method" ? 0 : Math.min(expected.length, sent.length);
  let prefixLength = 0;
  while (prefixLength < maxShared && expected[prefixLength] === sent[prefixLength]) {
    prefixLength += 1;
  }
  let suffixLength = 0;
  while (prefixLength + suffixLength < maxShared && expected.at(-1 - suffixLength) === sent.at(-1 - suffixLength)) {
    suffixLength += 1;
  }

  const withMark = (/** @type {string[]} */ characters) => {
    const suffixStart = characters.length - suffixLength;
    return [
      characters.slice(0, prefixLength).join(""),
      make("mark", {}, characters.slice(prefixLength, suffixStart).join("")),
      characters.slice(suffixStart).join(""),
    ];
  };
  return [
    [`${label} expected`, withMark(expected)],
    [`${label} got`, withMark(sent)],
  ];
}
