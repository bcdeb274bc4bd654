// Writes the board's order lines, and sends them by the page's order form. What cannot be undone is asked about first.
import { same } from "./board-geometry.js";
import { OFF_MAP } from "./board-position.js";
import { busy } from "./game-live.js";

const NAMES_IN_A_LINE = 1000; // characters, which leaves room for a path
const OUT_OF_TURN = "It is not your turn, so Undo cannot take this back.";

const byId = (id) => document.getElementById(id);

export const quoted = (name) => `"${String(name).replace(/["“”„«»]/g, "'")}"`;
export const isDue = () => byId("ask").matches(".due");

/** Names as orders write them: one that comes again gets a number. */
export function distinct(names) {
  const seen = new Map();
  return names.map((name) => (seen.set(name, (seen.get(name) ?? 0) + 1).get(name) > 1 ? `${name} [${seen.get(name)}]` : name));
}

export class Orders {
  #view;
  #question = byId("board-sure");
  #answer = null;

  constructor(view) {
    this.#view = view;
    this.#question.addEventListener("beforetoggle", ({ newState }) => newState === "closed" && this.#answer?.(false));
    byId("board-yes").addEventListener("click", () => {
      if (busy()) return;
      this.#answer(true);
      this.#question.hidePopover();
    });
    // The question was about the game as it stood.
    document.addEventListener("page:updated", () => this.stamp !== byId("orders")?.elements.stamp.value && this.#question.matches(":popover-open") && this.#question.hidePopover());
  }

  /** With `board` before it, if the game has an order of its own with this verb. */
  line(verb, rest) {
    return `${this.#view.position.prefixed.includes(verb) ? "board " : ""}${verb} ${rest}`.trim();
  }

  /** One line, unless the names are too many for one. */
  about(verb, pieces, rest = "") {
    const lists = [];
    for (const { id } of pieces) lists.push(lists.at(-1)?.length < NAMES_IN_A_LINE ? `${lists.pop()}, ${quoted(id)}` : quoted(id));
    return lists.map((names) => this.line(verb, `${names} ${rest}`)).join("\n");
  }

  /** The server snaps what is `near`. Every tap on one cell gives the same words, so that a repeat is known for one. */
  place({ map, at, exact }) {
    const geometry = this.#view.maps[map];
    const snapped = geometry.snapped(at);
    return `${exact ? "" : "near "}(${!exact && same(geometry.snapped(snapped), snapped) ? snapped : at}) px on ${quoted(geometry.name)}`;
  }

  move(pieces, path) {
    const places = path.map((each) => this.place(each));
    const verb = pieces.every(({ map }) => map === OFF_MAP) && path.length === 1 ? "restore" : "move";
    return this.about(verb, pieces, `to ${places.pop()}${places.length ? ` via ${places.join(", ")}` : ""}`);
  }

  /**
   * Resolves to whether the order was played. With a `warning`, or out of turn, the player is first asked to press `label`.
   * `sending` is called as it leaves.
   */
  async send(line, { label = "Do it", warning = isDue() ? "" : OUT_OF_TURN, sending } = {}) {
    if (!line || busy() || (warning && !(await this.#ask(line, label, warning)))) return false;
    const button = Object.assign(byId("board-send"), { value: line });
    sending?.();
    button.form.requestSubmit(button);
    return new Promise((resolve) => document.addEventListener("page:sent", ({ detail }) => resolve(detail.played), { once: true }));
  }

  #ask(line, label, warning) {
    this.stamp = byId("orders").elements.stamp.value;
    byId("board-why").textContent = warning;
    byId("board-line").textContent = line.length > 200 ? `${line.slice(0, 200)}…` : line;
    byId("board-yes").textContent = label;
    this.#question.showPopover();
    return new Promise((resolve) => (this.#answer = resolve));
  }
}
