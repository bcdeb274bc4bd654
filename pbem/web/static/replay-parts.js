// What the replay viewer and the game page's recap share.
import { listed } from "./map.js";

const KEPT = 24;

/** Fetches pieces of pages, and keeps the latest few so that a step back, or one that was foreseen, is at once. */
export class Pieces {
  #kept = new Map();

  /** A fragment of the caller's own. Rejects if the server cannot be reached, or refuses. */
  async get(url, headers) {
    const parsed = document.createElement("template");
    parsed.innerHTML = await this.#text(url, headers);
    return parsed.content;
  }

  foresee(url, headers) {
    this.#text(url, headers).catch(() => {}); // told if the piece is ever wanted
  }

  #text(url, headers) {
    const text = this.#kept.get(url) ?? this.#fetch(url, headers);
    this.#kept.delete(url);
    this.#kept.set(url, text);
    if (this.#kept.size > KEPT) this.#kept.delete(this.#kept.keys().next().value);
    return text;
  }

  async #fetch(url, headers) {
    try {
      const response = await fetch(url, { redirect: "error", headers });
      if (!response.ok) throw new Error(response.statusText);
      return await response.text();
    } catch (error) {
      this.#kept.delete(url);
      throw error;
    }
  }
}

/** Leads the eye to what happened in a drawing that the map now shows. */
export function pointOut(map, drawing) {
  map.mark("arrived", { places: listed(drawing.dataset.goals) });
  map.show(listed(drawing.dataset.sight), true);
}

/**
 * Offers `use` each key that belongs neither to the browser nor to a field that is typed in; it says if it used one.
 * The map keeps its arrow keys only for somebody who came to it by keyboard. Whoever clicks on it can also drag it.
 */
export function onKey(use) {
  let clicked = false;
  document.addEventListener("pointerdown", () => (clicked = true), { capture: true });
  const listener = (event) => {
    if (event.key === "Tab") clicked = false;
    const within = (selector) => Boolean(event.target.closest?.(selector));
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (within("input:not([type=range], [type=checkbox]), select, textarea, .scroll")) return;
    if (!clicked && within(".map, .board-map") && event.key.startsWith("Arrow")) return;
    if (!use(event)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("keydown", listener, { capture: true });
}
