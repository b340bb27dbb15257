// The list of requests. Only the rows in sight are in the document, so a full journal costs no more than a short one.

/**
 * One request, as the `traffic` route gives it. The page adds `isHeld` and `searchText`.
 * @typedef {{number: number, at: string, method: string, host: string, target: string, status: ?number,
 *   failure: ?string, forced: boolean, rule: ?string, miss: boolean, upstream?: string, gate?: string,
 *   clientLeft?: boolean, http2?: boolean, grpcStatus?: string, webSocket?: {sent: number, received: number},
 *   isHeld?: boolean, searchText?: string}} Row
 */

/** In pixels. */
const rowHeight = 30;
/** How many rows are drawn beyond each end of the visible part, so that scrolling shows no gap. */
const extraRows = 10;
/** A held request is asked for again only while it is among this many newest ones. */
const maxRefetchedRows = 500;
/** How long the browser has to start saving an exported file, in milliseconds. */
const downloadLifetime = 60_000;

const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

/**
 * - `journal` identifies the journal that the rows came from. It changes with each reset and restart.
 * - `all` has every row, oldest first.
 * - `listed` has the rows that pass the filter, newest first.
 * - `chosen` is the number of the request that is open, or 0.
 * @type {{journal: string, all: Row[], listed: Row[], chosen: number}}
 */
const traffic = { journal: "", all: [], listed: [], chosen: 0 };

/**
 * Whether the host is empty, `localhost` or an IP address, and so does not name a service.
 * @param {string} host
 * @returns {boolean}
 */
function isLocal(host) {
  return /^(localhost|[\d.]*|\[.*\])$/.test(host);
}

/**
 * The CSS class that gives a row's status its colour.
 * @param {Row} row
 * @returns {string}
 */
function statusClass(row) {
  if (row.miss) return "miss";
  if (row.failure || row.status >= 500) return "bad";
  if (row.status >= 400 || (row.grpcStatus && row.grpcStatus !== "OK")) return "warn";
  return row.status ? "good" : "faint";
}

/**
 * What became of a request. If nothing special did, this is the rule or the upstream that answered it.
 * @param {Row} row
 * @returns {string}
 */
function outcome(row) {
  if (row.miss) return "miss";

  const parts = [];
  if (row.failure) parts.push(row.failure);
  if (row.forced) parts.push("(forced)");
  if (row.grpcStatus && row.grpcStatus !== "OK" && !row.failure) parts.push(row.grpcStatus);
  if (row.webSocket) {
    parts.push(`${row.isHeld ? "open" : "closed"}, ${counted(row.webSocket.sent + row.webSocket.received, "message")}`);
  } else if (row.clientLeft) {
    parts.push("client left");
  } else if (row.isHeld) {
    const isAtGate = row.gate && !row.status && !row.failure;
    parts.push(isAtGate ? `held at ${row.gate}` : "waiting");
  }

  if (parts.length > 0) return parts.join(" ");
  return row.rule || row.upstream || "";
}

/**
 * The outcome for the list's narrow column. A rule's id loses its folders, since the file's name and line say more.
 * @param {Row} row
 * @returns {string}
 */
function shortOutcome(row) {
  const text = outcome(row);
  return text === row.rule ? text.split("/").at(-1) : text;
}

/**
 * The request number after which to ask for rows. It lies before any recent request that is still held, so that the
 * row of that request comes again and is updated.
 * @returns {number}
 */
function lastSettledNumber() {
  const firstHeld = traffic.all.slice(-maxRefetchedRows).find((row) => row.isHeld);
  if (firstHeld) return firstHeld.number - 1;
  return traffic.all.at(-1)?.number ?? 0;
}

async function refreshTraffic() {
  const sandbox = shown.sandbox;
  const after = lastSettledNumber();
  const answer = await callAdmin("GET", sandboxRoute(`traffic?after=${after}`));
  // The user may have chosen another sandbox during the call.
  if (sandbox !== shown.sandbox) return;
  shown.summary = answer.standing;

  const isNewJournal = answer.journal !== traffic.journal;
  if (isNewJournal) {
    clearTraffic(answer.journal);
    // The new journal's numbers begin again, so this answer lacks its first rows.
    if (after > 0) return refreshTraffic();
  }
  if (isNewJournal || answer.entries.length > 0) mergeRows(answer, after);

  listTraffic();
  await refreshExchange();
}

/** @param {string} journal The journal that the next rows will come from, or empty if that is not known. */
function clearTraffic(journal) {
  traffic.journal = journal;
  traffic.all = [];
  traffic.chosen = 0;
}

/**
 * Puts the answer's rows in place of those after `after`, and removes the rows that the journal has dropped.
 * @param {{entries: Row[], held: number[], dropped: number}} answer
 * @param {number} after
 */
function mergeRows(answer, after) {
  const held = new Set(answer.held);
  for (const row of answer.entries) {
    row.isHeld = held.has(row.number);
    row.searchText = [row.method, row.host + row.target, row.status, outcome(row), row.rule].join(" ").toLowerCase();
  }

  const kept = traffic.all.filter((row) => row.number > answer.dropped && row.number <= after);
  traffic.all = kept.concat(answer.entries);
}

/** @returns {number} The index in `traffic.listed` of the row at the top of the list. */
function topRowIndex() {
  return Math.floor(byId("requests").scrollTop / rowHeight);
}

/** Applies the filter to the rows, and draws the list. */
function listTraffic() {
  const list = byId("requests");
  const topRow = list.scrollTop > 0 ? traffic.listed[topRowIndex()] : undefined;

  const matches = wordMatcher(byId("traffic-filter").value);
  const onlyTrouble = byId("only-trouble").checked;
  const passes = (row) => matches(row.searchText) && (!onlyTrouble || row.miss || row.failure);
  traffic.listed = traffic.all.filter(passes).reverse();
  byId("rows").style.height = `${traffic.listed.length * rowHeight}px`;

  if (topRow) keepAtTop(topRow);
  drawTrafficCount();
  drawEmptyListHint();
  drawRows();
}

/**
 * Scrolls a row back to the top, so that someone who has scrolled down keeps their place as new rows arrive above.
 * @param {Row} topRow
 */
function keepAtTop(topRow) {
  const list = byId("requests");
  const index = traffic.listed.findIndex((row) => row.number === topRow.number);
  if (index >= 0 && index !== topRowIndex()) {
    list.scrollTop = index * rowHeight + (list.scrollTop % rowHeight);
  }
}

function drawTrafficCount() {
  const isFiltered = traffic.listed.length < traffic.all.length;
  const prefix = isFiltered ? `${traffic.listed.length.toLocaleString("en")} of ` : "";
  byId("traffic-count").textContent = prefix + counted(traffic.all.length, "request");
}

function drawEmptyListHint() {
  let hint = "";
  if (traffic.all.length === 0) {
    const port = shown.summary?.port ?? location.port;
    hint = `No request yet. Point your app at http://${location.hostname}:${port}`;
  } else if (traffic.listed.length === 0) {
    hint = "No request fits the filter.";
  }
  draw(byId("no-traffic"), hint, () => [hint]);
}

/** Draws the rows that are in sight, and a few on each side of them. */
function drawRows() {
  const list = byId("requests");
  const first = Math.max(0, topRowIndex() - extraRows);
  const count = Math.ceil(list.clientHeight / rowHeight) + 2 * extraRows;
  const rows = traffic.listed.slice(first, first + count);
  draw(byId("rows"), [first, rows, traffic.chosen], () => rows.map((row, offset) => makeRow(row, first + offset)));

  const chosenId = `request-${traffic.chosen}`;
  if (byId(chosenId)) {
    list.setAttribute("aria-activedescendant", chosenId);
  } else {
    list.removeAttribute("aria-activedescendant");
  }
}

/**
 * @param {Row} row
 * @param {number} index Its index in `traffic.listed`.
 * @returns {HTMLElement}
 */
function makeRow(row, index) {
  const properties = {
    className: "row",
    id: `request-${row.number}`,
    role: "option",
    ariaSelected: String(row.number === traffic.chosen),
    ariaPosInSet: String(index + 1),
    ariaSetSize: String(traffic.listed.length),
    onpointerdown: () => chooseRow(row),
  };
  const host = !isLocal(row.host) && make("span", { className: "faint" }, printable(row.host));
  const outcomeClass = row.miss || row.failure ? statusClass(row) : "faint";

  const element = make(
    "div",
    properties,
    make("span", { className: "faint" }, timeOfDay.format(new Date(row.at))),
    make("b", { className: statusClass(row) }, String(row.status ?? "---")),
    make("span", {}, printable(row.method)),
    make("span", {}, host, printable(row.target)),
    make("span", { className: outcomeClass }, printable(shortOutcome(row))),
  );
  element.style.top = `${index * rowHeight}px`;
  return element;
}

/** @param {Row} row */
function chooseRow(row) {
  traffic.chosen = row.number;
  drawRows();
  refreshExchange().catch(showError);
}

/**
 * Moves through the list with the arrow, page, Home and End keys.
 * @param {KeyboardEvent} event
 */
function chooseRowByKey(event) {
  const list = byId("requests");
  const page = Math.floor(list.clientHeight / rowHeight);
  const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity };
  const step = steps[event.key];
  if (!step || !traffic.listed.length) return;
  event.preventDefault();

  // A request that the journal has dropped is older than every row, so it counts as lying below the last one.
  const wasDropped = traffic.chosen > 0 && traffic.chosen < traffic.all[0].number;
  const current = wasDropped ? traffic.listed.length : traffic.listed.findIndex((row) => row.number === traffic.chosen);
  const index = clamp(current + step, 0, traffic.listed.length - 1);

  // Scroll no further than is needed to show the whole row.
  const rowTop = index * rowHeight;
  list.scrollTop = clamp(list.scrollTop, rowTop + rowHeight - list.clientHeight, rowTop);
  chooseRow(traffic.listed[index]);
}

/**
 * @param {number} value
 * @param {number} lowest
 * @param {number} highest
 * @returns {number}
 */
function clamp(value, lowest, highest) {
  return Math.min(Math.max(value, lowest), highest);
}

function applyTrafficFilter() {
  byId("requests").scrollTop = 0;
  listTraffic();
}

async function downloadHAR() {
  const har = await callAdmin("GET", sandboxRoute("journal.har"));
  const file = new Blob([JSON.stringify(har, null, 2)], { type: "application/json" });
  const href = URL.createObjectURL(file);
  make("a", { href, download: "stubd.har" }).click();
  setTimeout(() => URL.revokeObjectURL(href), downloadLifetime);
}

byId("requests").onkeydown = chooseRowByKey;
byId("requests").onscroll = drawRows;
addEventListener("resize", drawRows);
byId("traffic-filter").oninput = applyTrafficFilter;
byId("only-trouble").oninput = applyTrafficFilter;
byId("export").onclick = () => runAction(downloadHAR);
