// Plays the game page in place. Without this, every link and form loads the page anew and does the same.
import "./game-fragments.js";
import { clearEntries, formKey, markSent, unsentForms } from "./game-entries.js";
import { busy, follow, loadStep, sendOrder, withPicks } from "./game-live.js";
import "./game-stray-clicks.js";
import { showOutcome } from "./game-outcome.js";
import { markUnread, openTab, showPlay } from "./game-tabs.js";
import { listed, mapIn } from "./map.js";

const byId = (id) => document.getElementById(id);
const placesOf = (selector, key) => Array.from(document.querySelectorAll(selector), (node) => node.dataset[key]);
const map = mapIn();

// A page that answers a form can then be reloaded without the browser asking to send the form again.
history.replaceState(null, "");

function choiceOf(pick) {
  return {
    place: pick.dataset.place,
    counters: listed(pick.dataset.counters),
    label: pick.querySelector(".label").textContent,
    cost: pick.querySelector(".cost")?.textContent ?? "",
    chosen: pick.matches(".chosen"),
    path: listed(pick.dataset.path),
    take: () => pick.click(),
  };
}

function drawStep() {
  const step = byId("step");
  map?.mark("lit");
  map?.mark("step", { places: listed(step.dataset.marked), path: listed(step.dataset.path) });
  map?.offer(Array.from(step.querySelectorAll(".pick"), choiceOf));
}

/** The places that the step is about, the most telling first. */
function stepPlaces() {
  const { path, marked } = byId("step").dataset;
  return [...listed(path).toReversed(), ...listed(marked)];
}

/** Shows what the step is about. Otherwise, if the map shows nothing of note, it turns to the likeliest thing. */
function lookAround() {
  if (!map) return;
  const own = placesOf(`.stack[data-side="${CSS.escape(byId("map").dataset.viewer)}"]`, "place");
  const told = listed(placesOf("#lines [data-places]", "places").at(-1)).toReversed();
  const next = placesOf(".ring.open", "at");
  const likely = [placesOf(".ring.ready", "at"), next, told, own, placesOf(".stack", "place")];
  const places = likely.find((each) => each.length) ?? [];
  if (stepPlaces().length) map.show([...stepPlaces(), ...(next.length <= 6 ? next : [])], true);
  else if (map.tiny || !map.sees(places)) map.show(places, true);
  if (byId("step").matches(".begun")) showOpenPlaces(next);
}

/** Turns to the places that can be picked, unless enough are in sight. The piece stays in sight too if it can. */
function showOpenPlaces(open) {
  if (open.filter((place) => map.sees([place])).length >= Math.min(open.length * 0.75, 12)) return;
  map.show([...stepPlaces(), ...open], true);
  if (!map.sees(open)) map.show(open, true);
}

function rewind() {
  for (const id of ["play", "choosing"]) byId(id).scrollTop = 0;
}

function keepFocus(id) {
  if (document.activeElement === document.body || !document.activeElement.getClientRects().length) {
    (byId(id) ?? byId("ask-title")).focus({ preventScroll: true });
  }
}

async function pick(address) {
  const before = byId("step-prompt").textContent;
  if (!(await loadStep(address))) return;
  drawStep();
  if (byId("step").matches(".begun")) lookAround();
  if (byId("step-prompt")?.textContent !== before) rewind();
  openTab("play");
  keepFocus("step-prompt");
}

async function send(form, submitter) {
  const body = withPicks(new URLSearchParams(new FormData(form, submitter)));
  const key = formKey(form);
  const low = (submitter ?? form).getBoundingClientRect().top > innerHeight / 2;
  document.querySelector(":popover-open")?.hidePopover();
  map?.leave();
  const ready = placesOf(".ring.ready, .ring.open, .ring.step", "at");
  const lookingAway = ready.length > 0 && !map.sees(ready);
  const answered = await sendOrder(body, key);
  const refused = Boolean(document.querySelector("#feedback .bad"));
  document.dispatchEvent(new CustomEvent("page:sent", { detail: { played: answered && !refused } }));
  if (!answered) return;
  emptyBox(key, body);
  if (!refused) clearEntries(key);
  if (key === "saying" && !refused) return;
  if (!lookingAway || stepPlaces().length) lookAround();
  showPlay();
  rewind();
  byId("lines").scrollTop = 0;
  showOutcome(low);
  keepFocus("step-prompt");
}

/** Takes what was sent out of its box, and puts back what the server did not play. Lines added meanwhile stay. */
function emptyBox(key, body) {
  const box = byId(key)?.querySelector("#text, #say");
  const sent = box && body.get(box.name).replaceAll("\r\n", "\n");
  if (!box || (box.value !== sent && !box.value.startsWith(`${sent.trimEnd()}\n`))) return;
  box.value = [box.form.dataset.draft, box.value.slice(sent.length).trimStart()].filter(Boolean).join("\n");
}

/** Sealing shuts out whatever has been typed or filled in and not sent, so the player is asked first. */
function askAboutUnsent(form, button) {
  if (form.id !== "orders" || button?.closest("#unsent-sure, #ask-preview")) return false;
  const [line, typed] = [button?.name === "order" ? button.value : null, byId("text").value.trim()];
  const unsent = [...(line && typed ? ["the order box"] : []), ...unsentForms().map((title) => `“${title}”`)];
  if (!unsent.length || !/^\s*seal\b/im.test(line ?? typed)) return false;
  byId("unsent-where").textContent = new Intl.ListFormat("en").format(unsent);
  Object.assign(byId("unsent-anyway"), { name: line ? "order" : "", value: line ?? "" });
  document.querySelector(":popover-open")?.hidePopover();
  byId("unsent-sure").showPopover();
  return true;
}

/** A card's button gets the warning of the offer that has the same line. */
function askFirst(button) {
  const sure = button?.closest(".deck") && !button.closest(".confirm") && document.querySelector(`.offer .confirm [value="${CSS.escape(button.value)}"]`);
  if (!sure) return false;
  openTab("play");
  for (const fold of document.querySelectorAll("#play details")) fold.open ||= fold.contains(sure);
  sure.closest(".confirm").showPopover();
  return true;
}

/** The places that a report line, an offer or a pick is about. */
function placesAt(target) {
  const about = target.closest?.("[data-places], .pick");
  return !about ? [] : about.matches(".pick") ? map.placesOf(choiceOf(about)) : listed(about.dataset.places);
}

let lit = false;

function light({ target }) {
  const places = placesAt(target);
  const path = target.closest?.("[data-mover]") ? places : listed(target.closest?.(".pick")?.dataset.path);
  if (places.length || lit) map.mark("lit", { places: path.length ? path.slice(-1) : places, path });
  lit = places.length > 0;
}

document.addEventListener("click", (event) => {
  const { target } = event;
  const link = target.closest("a[data-step], a[data-dismiss]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    if (link.matches("[data-dismiss]")) link.closest(".answers").remove();
    else if (!busy()) pick(link.href);
  } else if (target.closest(".edit")) {
    byId("text").value = [byId("text").value.trimEnd(), target.value].filter(Boolean).join("\n");
    byId("text").focus();
  } else if (target.id === "grip") {
    target.setAttribute("aria-pressed", target.getAttribute("aria-pressed") !== "true");
  } else if (map && target.closest(".report [data-places]")) {
    light(event);
    map.show(placesAt(target).toReversed(), true);
  }
});

document.addEventListener("submit", (event) => {
  if (event.target.getAttribute("action") !== byId("game-page").dataset.address) return;
  event.preventDefault();
  const { target: form, submitter } = event;
  if (!busy() && !askFirst(submitter) && !askAboutUnsent(form, submitter)) send(form, submitter);
});

// A form keeps its entries here, so that a second tap on it is the same order, and is known for a repeat.
document.addEventListener("page:recovered", ({ detail }) => {
  emptyBox(detail.form, new URLSearchParams(detail.body));
  if (!document.querySelector("#feedback .bad")) markSent(detail.form);
});

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  const command = event.ctrlKey || event.metaKey;
  if (event.target.id === "text" && event.key === "Enter" && command) byId("send").click();
  if (event.key === "Enter" && event.target.matches(".report [data-places]")) event.target.click();
  if (typing || event.repeat || map?.visiting || document.querySelector(":popover-open")) return;
  if (event.key === "Escape") byId("step-back")?.click();
  if (event.key === "z" && command) byId("undo")?.click();
});

// A draft outlives a reload, a look at another page and an upgrade.
for (const box of document.querySelectorAll("#text, #say")) {
  const key = `${box.id} ${byId("game-page").dataset.address}`;
  box.value ||= sessionStorage.getItem(key) ?? sessionStorage.getItem(`${box.id} ${byId("game-page").dataset.formerAddress}`) ?? "";
  addEventListener("pagehide", () => sessionStorage.setItem(key, box.value));
}

let due = true;

function settle() {
  if (map) for (const line of document.querySelectorAll("#lines [data-places]")) line.tabIndex = 0;
  markUnread();
  drawStep();
  const wasDue = due;
  due = byId("ask").matches(".due");
  if (due && !wasDue) lookAround();
}

document.addEventListener("page:updated", settle);
settle();
if (map) for (const type of ["pointerover", "focusin"]) document.addEventListener(type, light);
if (!map?.remembered || stepPlaces().length) lookAround();
follow(() => map?.visiting);
