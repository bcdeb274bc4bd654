// Keeps what the player has chosen or typed in the game page's forms, through every update and a reload.
// An update matches elements by their position, so the entries are kept here by name, and put back after it.
import { element } from "./map-fan.js";

/** The order box, the chat and the notes keep their own drafts. */
const CONTROLS = ":is(input, select, textarea)[name]:not([type=hidden], #text, #say, #notes-text)";
const gamePage = document.getElementById("game-page");
const storageKey = `entries ${gamePage.dataset.address}`;

/** By form: its title and the state of all its controls, from the first input until it is sent. */
const unsent = new Map(JSON.parse(sessionStorage.getItem(storageKey) ?? sessionStorage.getItem(`entries ${gamePage.dataset.formerAddress}`)));

const controlsOf = (form) => [...form.querySelectorAll(CONTROLS)];
const isTick = (control) => control.matches("[type=checkbox], [type=radio]");
const forms = () => [...gamePage.querySelectorAll("form")].filter((form) => controlsOf(form).length);

/** The same from update to update. */
export function formKey(form) {
  return form.getAttribute("id") ?? [form.getAttribute("action"), ...controlsOf(form).map(({ name }) => name)].join(" ");
}

/** For a form that has been sent: it shows the server's values again. */
export function clearEntries(key) {
  unsent.delete(key);
  restore();
}

/** For a form whose answer was lost: it keeps its entries, but they no longer count as unsent. */
export function markSent(key) {
  for (const entry of unsent.get(key)?.entries ?? []) entry.changed = false;
  restore();
}

/** The titles of the forms that hold something which has not been sent. */
export function unsentForms() {
  return forms().flatMap((form) => {
    const held = unsent.get(formKey(form));
    return held?.entries.some((entry) => entry.changed) ? [held.title] : [];
  });
}

/** Runs `update`, and then puts back the entries, the focus, and what the lists in sight were showing. */
export async function keepingEntries(update) {
  const inSight = new Map(forms().filter((form) => form.checkVisibility()).map((form) => [formKey(form), read(form)]));
  const focused = document.activeElement;
  const focus = focused.matches(CONTROLS) && focused.form && { key: formKey(focused.form), entry: entryOf(focused), start: focused.selectionStart, end: focused.selectionEnd };
  await update();
  restore();
  if (document.activeElement === document.body) focused.focus({ preventScroll: true }); // it may have been moved
  for (const form of forms().filter((each) => inSight.has(formKey(each)))) {
    unfold(form);
    // A list with no preset shows its first option, and a new first option must not take that one's place.
    for (const entry of unsent.has(formKey(form)) ? [] : inSight.get(formKey(form))) {
      const control = controlFor(form, entry);
      if (control?.options && !control.querySelector("[selected]")) control.value = entry.value;
    }
    const control = focus?.key === formKey(form) && controlFor(form, focus.entry);
    if (control && control !== document.activeElement) {
      control.focus({ preventScroll: true });
      if (Number.isInteger(focus.start)) control.setSelectionRange(focus.start, focus.end);
    }
  }
}

function entryOf(control) {
  const label = control.labels[0]?.querySelector("span") ?? control.labels[0];
  const [name, title] = [control.name, label?.textContent.trim() ?? control.name];
  if (isTick(control)) {
    return { name, tick: control.value, value: control.checked, words: control.checked ? title : "", changed: control.checked !== control.defaultChecked };
  }
  const shown = control.options ? (control.selectedOptions[0]?.text ?? "") : control.value;
  return { name, value: control.value, words: control.value && `${title}: ${shown}`, changed: control.value !== presetOf(control) };
}

function presetOf(control) {
  if (!control.options) return control.defaultValue;
  return (control.querySelector("[selected]") ?? control.options[0])?.value ?? "";
}

/** A list whose chosen option has gone shows none, and has no entry. */
function read(form) {
  return controlsOf(form).filter((control) => control.selectedIndex !== -1).map(entryOf);
}

/** The control that can hold this entry, if the form still has one. */
function controlFor(form, { name, tick, value }) {
  return controlsOf(form).find((control) => {
    if (control.name !== name) return false;
    if (isTick(control)) return control.value === tick;
    return !control.options || [...control.options].some((option) => option.value === value);
  });
}

function restore() {
  for (const notice of gamePage.querySelectorAll(".gone")) notice.remove();
  const present = new Map(forms().map((form) => [formKey(form), form]));
  for (const [key, form] of present) fill(form, unsent.get(key)?.entries ?? []);
  for (const [key, { title, entries }] of unsent) {
    if (present.has(key)) continue;
    const words = entries.filter((entry) => entry.words);
    if (!entries.some((entry) => entry.changed)) unsent.delete(key);
    else document.getElementById("feedback").before(notice(`“${title}” can no longer be sent. You had entered`, words, "Discard", () => clearEntries(key)));
  }
}

function fill(form, entries) {
  const held = new Map(entries.map((entry) => [controlFor(form, entry), entry]));
  const gone = goneFrom(form, entries);
  for (const control of controlsOf(form)) {
    const value = held.get(control)?.value ?? (isTick(control) ? control.defaultChecked : presetOf(control));
    if (isTick(control)) control.checked = value;
    else if (control.options && gone.some(({ name }) => name === control.name)) control.selectedIndex = -1;
    else if (control.value !== value) control.value = value;
  }
  // The form cannot be sent until the player has seen that it no longer says what they entered.
  const send = form.querySelector("button:not([type=button])");
  send?.setCustomValidity(gone.length ? "Something that you entered is no longer possible." : "");
  if (gone.length) send?.before(notice("No longer possible", gone, "Leave it out", () => note(form, [])));
}

function goneFrom(form, entries) {
  return entries.filter((entry) => entry.words && !controlFor(form, entry));
}

function notice(lead, entries, button, onclick) {
  const box = Object.assign(element("div", "notice warn long gone"), { role: "alert" });
  box.append(element("p", "", `${lead} — ${entries.map(({ words }) => words).join("; ")}`));
  box.append(Object.assign(element("button", "", button), { type: "button", onclick }));
  return box;
}

function note(form, gone) {
  unsent.set(formKey(form), { title: form.ariaLabel ?? "A form", entries: [...read(form), ...gone] });
  if (form.querySelector(".gone")) restore();
}

function unfold(form) {
  for (let fold = form.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

gamePage.addEventListener("input", ({ target }) => {
  if (!target.matches(CONTROLS) || !target.form) return;
  const gone = goneFrom(target.form, unsent.get(formKey(target.form))?.entries ?? []);
  note(target.form, gone.filter(({ name }) => !target.options || name !== target.name));
});
// A form that no script has stopped is sent by the browser.
addEventListener("submit", (event) => event.defaultPrevented || unsent.delete(formKey(event.target)));
addEventListener("pagehide", () => sessionStorage.setItem(storageKey, JSON.stringify([...unsent])));
restore();
for (const form of forms()) if (unsent.has(formKey(form))) unfold(form);
