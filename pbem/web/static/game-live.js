// Fetches the game page's parts, has htmx morph them into the page, and asks now and then whether the game has moved.
import { keepingEntries } from "./game-entries.js";
import { heldFragments } from "./game-fragments.js";
import { keyFor, repeatsUnanswered, setUnanswered, unanswered } from "./game-sending.js";
import htmx from "./htmx.js";

const QUICKEST = 1000;
const SLOWEST = 30_000;
const PATIENCE = 30_000; // after which an answer counts as lost
const OFFLINE = "The server did not answer. Try again.";
const FATES = {
  unknown: "The server did not answer, so your order may not have arrived. It is safe to send it again.",
  missing: "Your order was not played. It is safe to send it again.",
  arrived: "Your order did arrive: only the answer was lost. There is no need to send it again.",
  unknowable: "Look at the report to see whether your order arrived.",
};
const REPEATED = "That order had arrived already, so it was not played again. To give it a second time, send it once more.";

// What the player or a script has set outlasts an update.
htmx.config.history = false;
htmx.config.morphSkip += ", .printed, .under, .over, .fan";
htmx.config.morphIgnore.push("open", "style", "data-scripted");
// Chromium can leave a <details> undrawn once this has moved its contents. Without it, htmx uses insertBefore.
delete Element.prototype.moveBefore;

const gamePage = () => document.getElementById("game-page");
let waiting = false;
let asking = null;
let timer;
let stirred = Date.now();
let paused = () => false;

/** Whether a pick or an order is on its way. */
export function busy() {
  return waiting;
}

/** Adds the selection to a request, so that the new page has it too. */
export function withPicks(fields) {
  for (const pick of JSON.parse(document.getElementById("step").dataset.picks)) fields.append("pick", pick);
  return fields;
}

/** Brings in the step at this address. Says whether it came. */
export function loadStep(address) {
  return whileBusy(async () => {
    const answer = await request(address, "step");
    if (!answer?.ok) tell(answer?.reason ?? OFFLINE);
    else if (unanswered?.fate !== "unknown") tell("");
    return show("step", answer);
  });
}

/** Posts an order from the form with this key. Says whether the game page came back. */
export function sendOrder(fields, form) {
  return whileBusy(async () => {
    // The player has chosen this order without knowing what came of the last, so they are first shown that.
    if (unanswered?.fate === "unknown" && !repeatsUnanswered(fields) && (await learnFate()) !== "missing") {
      const known = !["unknown", "unknowable"].includes(unanswered?.fate);
      tell(`This was not sent, since the order before it got no answer. That order ${known ? "did arrive" : "may or may not have arrived"}.`);
      return false;
    }
    const earlier = repeatsUnanswered(fields) ? unanswered : null;
    fields.set("key", keyFor(fields));
    setUnanswered(earlier?.fate === "arrived" ? earlier : { body: String(fields), form, fate: "unknown" });
    const answer = await request(gamePage().dataset.address, "page", { body: fields });
    if (!answer || answer.status >= 500) {
      document.getElementById("feedback").replaceChildren(); // it is about the order before
      tellFate(unanswered.fate, answer?.reason);
      return false;
    }
    setUnanswered(answer.ok ? null : earlier);
    if (answer.ok) tell(earlier?.fate === "arrived" ? REPEATED : "", "good");
    else tell(answer.reason ?? OFFLINE);
    return show("page", answer);
  });
}

/** Follows the game while the tab can be seen and `pause` is false. */
export function follow(pause) {
  paused = pause;
  for (const type of ["pointerdown", "keydown"]) document.addEventListener(type, stir);
  document.addEventListener("visibilitychange", () => stir(0));
  addEventListener("online", () => stir(0));
  stir(unanswered?.fate === "unknown" ? 0 : undefined);
}

async function whileBusy(work) {
  asking?.abort();
  waiting = true;
  gamePage().setAttribute("aria-busy", "true");
  try {
    return await work();
  } finally {
    waiting = false;
    gamePage()?.removeAttribute("aria-busy");
    stir();
  }
}

/** The whole answer, or null if none came. `ours` says that it is this game page, and not another seat's or another page. */
async function request(address, part, { body, headers, signal, redirect } = {}) {
  const fragments = part === "page" && !redirect && heldFragments();
  headers = { "Page-Part": part, ...(fragments && { "Page-Has": fragments.digests }), ...headers };
  const limit = AbortSignal.any([AbortSignal.timeout(PATIENCE), ...(signal ? [signal] : [])]);
  try {
    const response = await fetch(address, { method: body ? "POST" : "GET", body, signal: limit, headers, redirect });
    const [text, { ok, status, redirected, url }] = [await response.text(), response];
    const ours = response.headers.get("Page-Part") === gamePage()?.dataset.address;
    return { text, complete: () => (fragments ? fragments.complete(text) : text), ok, status, ours, onward: redirected && url, reason: ok ? null : parsed(text).querySelector("main p")?.textContent };
  } catch (error) {
    // Firefox gives an AbortError of its own when it stops reading an answer, as on leaving the page.
    if (error instanceof TypeError || error.name === "AbortError" || limit.aborted) return null;
    throw error;
  }
}

/** Asks what came of the unanswered order, without playing it. If it arrived, this shows the answer that was lost. */
async function learnFate(signal) {
  const order = unanswered;
  const answer = await request(gamePage().dataset.address, "page", { body: new URLSearchParams(order.body), headers: { "Repeat-Only": "1" }, signal });
  if (isTemporary(answer) || signal?.aborted) return "unknown";
  const fate = answer.status === 204 ? "missing" : answer.ok ? "arrived" : "unknowable";
  setUnanswered({ ...order, fate });
  if (fate !== order.fate) tellFate(fate, answer.reason ?? (fate === "missing" && order.reason));
  if (fate !== "arrived") return fate;
  if (!answer.ours) setUnanswered(null);
  if (await show("page", answer)) {
    // One that was refused may be legal later, and must then be sent as a new order.
    if (document.querySelector("#feedback:has(.bad):not(:has(.accepted))")) setUnanswered(null);
    document.dispatchEvent(new CustomEvent("page:recovered", { detail: order }));
  }
  return fate;
}

function isTemporary(answer) {
  return !answer || answer.status >= 500 || answer.status === 429;
}

function stir(soon) {
  stirred = Date.now();
  plan(soon === 0 ? 0 : QUICKEST);
}

function plan(delay) {
  clearTimeout(timer);
  if (gamePage() && !document.hidden) timer = setTimeout(ask, delay);
}

async function ask() {
  if (!waiting && !asking && !paused()) {
    asking = new AbortController();
    await (unanswered?.fate === "unknown" ? learnFate : catchUp)(asking.signal).catch(reportError);
    asking = null;
  }
  plan(Math.min(SLOWEST, QUICKEST + (Date.now() - stirred) / 20));
}

async function catchUp(signal) {
  const address = new URL(gamePage().dataset.changes, location);
  address.searchParams.set("since", gamePage().dataset.version);
  withPicks(address.searchParams);
  // Most polls find no change, so the fragments are named only once one has been redirected, which gives status 0.
  let answer = await request(address, "page", { signal, redirect: "manual" });
  if (answer?.status === 0) answer = await request(address, "page", { signal });
  if (isTemporary(answer) || signal.aborted) return;
  if (document.getElementById("trouble").textContent === OFFLINE) tell("");
  if (answer.status === 204) return;
  if (!answer.ours) return location.reload();
  // An order that had not arrived when we asked may have been slow, and be this very change.
  if (unanswered?.fate === "missing" && (await learnFate(signal)) !== "missing") return;
  if (paused()) return;
  stirred = Date.now();
  // The answer to the player's last message stays, but "Accepted" only until the game moves on.
  const [feedback, seq] = [document.getElementById("feedback"), gamePage().dataset.seq];
  feedback.setAttribute("hx-morph-skip", "");
  await show("page", answer);
  feedback.removeAttribute("hx-morph-skip");
  if (gamePage().dataset.seq !== seq) feedback.querySelector(".accepted")?.remove();
}

/** Puts a successful answer on the page. Says whether it was this game page. */
async function show(part, answer) {
  if (!answer?.ok) return false;
  if (!answer.ours) {
    // It is another page, as when the seat has passed on.
    if (answer.onward) location.assign(answer.onward);
    else document.querySelector("main").replaceWith(parsed(answer.complete()).querySelector("main"));
    return false;
  }
  const [target, swap] = part === "step" ? ["#step", "outerMorph"] : ["body", "innerMorph"];
  // A game that has just begun is another kind of page.
  if (part === "page" && !answer.text.includes(`data-shape="${gamePage().dataset.shape}"`)) {
    location.reload();
    return true;
  }
  await keepingEntries(() => htmx.swap({ text: answer.complete(), target: document.querySelector(target), swap, sourceElement: document.body }));
  if (part === "page") document.dispatchEvent(new Event("page:updated"));
  return true;
}

function parsed(text) {
  return new DOMParser().parseFromString(text, "text/html");
}

/** `reason` is the server's own account of a failure. */
function tellFate(fate, reason) {
  if (reason) setUnanswered({ ...unanswered, reason });
  const words = reason && fate === "unknown" ? "It is safe to send your order again." : FATES[fate];
  tell(reason ? `${reason} ${words}` : words, fate === "arrived" ? "good" : "bad");
}

function tell(words, tone = "bad") {
  const notice = document.getElementById("trouble");
  if (notice) Object.assign(notice, { textContent: words, hidden: !words, className: `notice ${tone}` });
  if (words) document.dispatchEvent(new Event("page:trouble"));
}
