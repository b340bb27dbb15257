// The form that forces a failure or a speed, and the banners that show while one is forced.
//
// The form has two menus. An effect's value is `failure NAME` or `speed NAME`. A scope's value is `host NAME`,
// `rule ID`, or empty for everything.

/** @typedef {{value: string, label: string}} MenuOption */

/**
 * The options of a group with no label stand in the menu by themselves.
 * @typedef {{label: string, options: MenuOption[]}} MenuGroup
 */

/**
 * A small response is just as quick at any bandwidth, so each speed also has a delay.
 * @type {Record<string, Forced>}
 */
const speeds = {
  GPRS: { bandwidth: "7000B/s", delay: "800ms" },
  EDGE: { bandwidth: "16000B/s", delay: "400ms" },
  "3G": { bandwidth: "400000B/s", delay: "200ms" },
  "Wi-Fi": { bandwidth: "1500000B/s", delay: "20ms" },
  "a 5 s wait": { delay: "5s" },
};

const maxShownHosts = 200;

/**
 * A speed in words, such as "7 KB/s after a wait of 800ms".
 * @param {Forced} speed
 * @returns {string}
 */
function speedText(speed) {
  const parts = [];
  if (speed.bandwidth) parts.push(`${parseInt(speed.bandwidth) / 1000} KB/s`);
  if (speed.delay) parts.push(`a wait of ${speed.delay}`);
  return parts.join(" after ");
}

/**
 * @param {string} id
 * @returns {string}
 */
function ruleName(id) {
  const rule = shown.rules.find((candidate) => candidate.id === id);
  return rule ? `${rule.request} (${id})` : `the rule ${id}`;
}

/**
 * What is forced and where, such as "timeout on api.test".
 * @param {Forced} forced
 * @returns {string}
 */
function forcedText(forced) {
  return printable(`${effectText(forced)} on ${scopeText(forced)}`);
}

/**
 * @param {Forced} forced
 * @returns {string}
 */
function effectText(forced) {
  if (forced.failure) return forced.failure;

  const speed = speedText(forced);
  if (!speed) return "another body";

  const presetName = Object.keys(speeds).find((name) => speedText(speeds[name]) === speed);
  return presetName ?? speed;
}

/**
 * @param {Forced} forced
 * @returns {string}
 */
function scopeText(forced) {
  const parts = [];
  if (forced.host) parts.push(forced.host);
  if (forced.rule) parts.push(ruleName(forced.rule));
  if (forced.request) parts.push(JSON.stringify(forced.request));
  return parts.length > 0 ? parts.join(", ") : "everything";
}

/** These close a whole port. */
const portFailures = ["no-connection", "connect-timeout"];

/**
 * The main port is not offered a failure that closes it, since that would shut out this page too.
 * @returns {string[]}
 */
function offeredFailures() {
  const names = shown.overview.failures.map((failure) => failure.name);
  return shown.sandbox ? names : names.filter((name) => !portFailures.includes(name));
}

/**
 * Splits a menu's value at its first space, so that "rule a b" has the kind "rule" and the name "a b".
 * @param {string} value
 * @returns {{kind: string, name: string}}
 */
function parseMenuValue(value) {
  return { kind: value.split(" ")[0], name: value.slice(value.indexOf(" ") + 1) };
}

/**
 * Gives a menu its options, and keeps the user's choice.
 * @param {HTMLSelectElement} select
 * @param {MenuGroup[]} groups
 */
function fillMenu(select, groups) {
  const chosenValue = select.value;
  const chosenLabel = select.selectedOptions[0]?.textContent;

  draw(select, groups, () => groups.flatMap(makeMenuGroup));

  // Saving a file can give a rule's id to another rule, so the choice is found again by its label first.
  const withSameLabel = [...select.options].filter((option) => option.textContent === chosenLabel);
  const chosen = withSameLabel.find((option) => option.value === chosenValue) ?? withSameLabel[0];
  if (chosen && !chosen.selected) chosen.selected = true;
}

/**
 * @param {MenuGroup} group
 * @returns {HTMLElement[]}
 */
function makeMenuGroup(group) {
  const options = group.options.map(({ value, label }) => make("option", { value }, label));
  if (!group.label || options.length === 0) return options;
  return [make("optgroup", { label: group.label }, ...options)];
}

function drawForcing() {
  drawEffectMenu();
  drawScopeMenu();
  drawEffectSummary();
  drawBanners();
}

function drawEffectMenu() {
  const failureOptions = offeredFailures().map((name) => ({ value: `failure ${name}`, label: name }));
  const speedOptions = Object.keys(speeds).map((name) => ({ value: `speed ${name}`, label: name }));
  fillMenu(byId("effect"), [
    { label: "Failures", options: failureOptions },
    { label: "Network speeds", options: speedOptions },
  ]);
}

function drawScopeMenu() {
  const menu = byId("scope");

  const requestedHosts = traffic.all.map((row) => row.host).filter((host) => !isLocal(host));
  const hosts = [...new Set([...shown.overview.hosts, ...requestedHosts])].sort().slice(0, maxShownHosts);

  // The chosen rule stays in the menu even if it lies beyond the limit.
  const rules = shown.rules.filter((rule, index) => index < maxShownRules || `rule ${rule.id}` === menu.value);

  fillMenu(menu, [
    { label: "", options: [{ value: "", label: "everything" }] },
    { label: "Hosts", options: hosts.map((host) => ({ value: `host ${host}`, label: printable(host) })) },
    { label: "Rules", options: rules.map((rule) => ({ value: `rule ${rule.id}`, label: rule.request })) },
  ]);
}

function drawEffectSummary() {
  const effect = parseMenuValue(byId("effect").value);
  if (effect.kind === "speed") {
    byId("effect-summary").textContent = speedText(speeds[effect.name]);
  } else {
    const failure = shown.overview.failures.find((candidate) => candidate.name === effect.name);
    byId("effect-summary").textContent = failure.summary;
  }
}

/** Shows a banner for each failure or speed that is forced on the main port or on the chosen sandbox. */
function drawBanners() {
  const sandboxes = [shown.overview.main];
  if (shown.sandbox && shown.summary) sandboxes.push(shown.summary);

  const banners = [];
  for (const sandbox of sandboxes) {
    for (const kind of ["failure", "speed"]) {
      const forced = sandbox[kind];
      if (forced) banners.push({ kind, forced, text: forcedText(forced), sandboxId: sandbox.id ?? "" });
    }
  }

  document.title = banners.length > 0 ? `${banners[0].text} · stubd` : "stubd";
  draw(byId("signs"), banners, () => banners.map(makeBanner));
}

/**
 * @param {{kind: string, forced: Forced, text: string, sandboxId: string}} banner
 * @returns {HTMLElement}
 */
function makeBanner({ kind, forced, text, sandboxId }) {
  return make(
    "div",
    { className: kind === "speed" ? "sign slow" : "sign" },
    make("span", {}, make("b", {}, `Forcing ${text}`), sandboxId && ` in the sandbox ${sandboxId}`),
    make("span", { className: "end" }),
    forced.failure && makeButton("Next failure", () => forceNextFailure(forced, sandboxId)),
    makeButton("Turn off", () => callAdmin("DELETE", sandboxRoute(kind, sandboxId))),
  );
}

/**
 * Forces the effect that the form shows.
 * @param {string} scopeValue Empty, or `host NAME` or `rule ID`.
 */
async function forceOn(scopeValue) {
  const effect = parseMenuValue(byId("effect").value);
  const scope = parseMenuValue(scopeValue);

  const body = effect.kind === "speed" ? { ...speeds[effect.name] } : { failure: effect.name };
  if (scope.kind) body[scope.kind] = scope.name;
  await callAdmin("PUT", sandboxRoute(effect.kind), body);

  const scopeMenu = byId("scope");
  if ([...scopeMenu.options].some((option) => option.value === scopeValue)) scopeMenu.value = scopeValue;
}

/**
 * Replaces a forced failure with the next one in the menu, on the same requests. It skips those that close the port.
 * @param {Forced} forced
 * @param {string} sandboxId
 */
async function forceNextFailure(forced, sandboxId) {
  const names = offeredFailures().filter((name) => !portFailures.includes(name) || name === forced.failure);
  const nextIndex = (names.indexOf(forced.failure) + 1) % names.length;
  const failure = names[nextIndex];

  await callAdmin("PUT", sandboxRoute("failure", sandboxId), { ...forced, failure });
  byId("effect").value = `failure ${failure}`;
}

byId("effect").onchange = drawForcing;
byId("switch").onsubmit = (/** @type {SubmitEvent} */ event) => {
  event.preventDefault();
  runAction(() => forceOn(byId("scope").value));
};
