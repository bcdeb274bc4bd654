// What the replay viewer and the table's recap share.
import { listed } from "./map.js";

const KEPT = 24;

/** Fetches pieces of pages, and keeps the latest few so that a step back, or one that was foreseen, is at once. */
export class Pieces {
  #kept = new Map();

  /** A fragment of the caller's own. Rejects if the server cannot be reached, or refuses. */
  async get(url) {
    const parsed = document.createElement("template");
    parsed.innerHTML = await this.#text(url);
    return parsed.content;
  }

  foresee(url) {
    this.#text(url).catch(() => {}); // told if the piece is ever wanted
  }

  #text(url) {
    const text = this.#kept.get(url) ?? this.#fetch(url);
    this.#kept.delete(url);
    this.#kept.set(url, text);
    if (this.#kept.size > KEPT) this.#kept.delete(this.#kept.keys().next().value);
    return text;
  }

  async #fetch(url) {
    try {
      const response = await fetch(url, { redirect: "error" });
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

/** Whether a key belongs to the browser, to a field that is typed in, or to the map. */
export function isTaken(event) {
  const elsewhere = "input:not([type=range]), select, textarea, .map, .scroll";
  return event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || Boolean(event.target.closest?.(elsewhere));
}
