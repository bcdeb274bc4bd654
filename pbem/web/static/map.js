// A hex map's frame: its view, the marks that a page draws on it, and the fan. It knows no rules.
import { Fan, element } from "./map-fan.js";
import { arrow, lifted, price, ring, shape } from "./map-marks.js";
import { View, distance } from "./map-view.js";

const RADIUS = 36; // of a hex, in the drawing's units
const PEEK_DELAY = 350;
const maps = new WeakMap();

/** The map in this part of the page, or null. Every caller gets the same one. */
export function mapIn(root = document) {
  const frame = root.querySelector(".map");
  if (frame && !maps.has(frame)) maps.set(frame, new HexMap(frame));
  return maps.get(frame) ?? null;
}

/** The places or counters that a data attribute lists. */
export const listed = (text) => (text ? text.split("|") : []);

class HexMap {
  #frame;
  #sheet;
  #view;
  #fan;
  #places = new Map();
  #marks = new Map();
  #choices = [];
  #offered = new Map();
  #picking = false;
  #present = null;
  #hovered = null;
  #peek;

  constructor(frame) {
    this.#frame = frame;
    this.#sheet = frame.querySelector(".sheet");
    frame.dataset.scripted = "";
    for (const node of frame.querySelectorAll(".hex, .box")) {
      const { e: x, f: y } = node.transform.baseVal.getItem(0).matrix;
      this.#places.set(node.dataset.place, { x, y, node, radius: node.matches(".box") ? 56 : RADIUS });
    }
    const hexes = [...this.#places.values()].filter(({ node }) => node.matches(".hex"));
    this.#view = new View(this.#sheet, frame.dataset.keep, Math.min(...hexes.map(({ x }) => x)) - RADIUS - 8);
    this.#fan = new Fan(frame.querySelector(".fan"), (place) => {
      const at = this.#places.get(place);
      return { ...this.#view.toWindow(at), radius: at.radius * this.#view.scale };
    });
    this.#listen();
  }

  /** Whether this tab had a view of the map already. */
  get remembered() {
    return this.#view.remembered;
  }

  /** Whether the counters are too small to read. */
  get tiny() {
    return this.#view.tiny;
  }

  get visiting() {
    return this.#present !== null;
  }

  /** Brings places into sight. With `close`, a map that is too small to read is enlarged too. */
  show(places, close = false) {
    this.#view.show(this.#known(places), close);
  }

  /** Whether any of the places is in sight. */
  sees(places) {
    return this.#known(places).some((at) => this.#view.sees(at));
  }

  /** Rings `places` and draws an arrow along `path`, in place of the last marks of that name, which is their class. */
  mark(name, { places = [], path = [] } = {}) {
    this.#marks.set(name, { places, path });
    this.#draw();
  }

  /** What can be pointed at. Each has `place` or `counters`, `label`, `cost`, `chosen`, `path`, and `take` to call. */
  offer(choices) {
    this.#choices = choices;
    // The fan stays for picking more of a stack, unless it would hide places that can be picked.
    const offered = this.#choicesByPlace();
    const places = [...offered.values()].flat().some((choice) => !choice.counters.length);
    if (this.#picking && (places || !offered.has(this.#fan.place))) this.#fan.close();
    this.#picking = false;
    this.refresh();
  }

  /** Puts in another position: the markup of the `drawing` macro. The view stays. */
  replace(html) {
    const parsed = document.createElement("template");
    parsed.innerHTML = html;
    this.#put(parsed.content.querySelector(".drawing"));
  }

  /** Like `replace`, but only until `leave`. Meanwhile nothing can be picked. */
  visit(html) {
    this.#present ??= this.#drawing;
    this.replace(html);
  }

  leave() {
    const present = this.#present;
    if (!present) return;
    this.#present = null;
    this.#put(present);
    this.#frame.dispatchEvent(new Event("map:leave", { bubbles: true }));
  }

  /** To call when something else has changed the drawing. */
  refresh() {
    this.#draw();
    if (this.#fan.pinned) this.#spread(this.#fan.place, true);
    else this.#fan.close();
  }

  /** Where something lies: at each of its `counters` that is on the map, or else at its `place`. */
  placesOf({ place, counters }) {
    const found = this.#counters().filter((each) => counters.includes(each.dataset.counter));
    return found.length ? [...new Set(found.map((each) => each.parentElement.dataset.place))] : [place];
  }

  get #drawing() {
    return this.#sheet.querySelector(".drawing");
  }

  #put(drawing) {
    const { scrollLeft, scrollTop } = this.#sheet;
    const printed = this.#sheet.querySelector(".printed");
    printed.replaceWith(printed.cloneNode(false)); // so that the old drawing can take it back
    drawing.querySelector(".printed").replaceWith(printed);
    this.#drawing.replaceWith(drawing);
    this.#sheet.scrollTo(scrollLeft, scrollTop);
    this.refresh();
  }

  #known(places) {
    return places.map((place) => this.#places.get(place)).filter(Boolean);
  }

  #stacks(place) {
    const all = [...this.#drawing.querySelector("template").content.children];
    return all.filter((stack) => place === undefined || stack.dataset.place === place);
  }

  #counters(place) {
    return this.#stacks(place).flatMap((stack) => [...stack.querySelectorAll("[data-counter]")]);
  }

  /** The choices at each place, each with only those of its counters that lie there. */
  #choicesByPlace() {
    const found = new Map();
    for (const choice of this.visiting ? [] : this.#choices) {
      for (const place of this.placesOf(choice).filter((each) => this.#places.has(each))) {
        const here = choice.counters.length ? this.#counters(place).map((each) => each.dataset.counter) : [];
        const counters = choice.counters.filter((counter) => here.includes(counter));
        found.set(place, [...(found.get(place) ?? []), { ...choice, counters }]);
      }
    }
    return found;
  }

  #draw() {
    const [under, over] = [[], []];
    this.#offered = this.#choicesByPlace();
    for (const [place, choices] of this.#offered) {
      const at = this.#places.get(place);
      const whole = choices.find((choice) => !choice.counters.length);
      const sides = this.#stacks(place).map((stack) => stack.dataset.side);
      const theirs = sides.length > 0 && !sides.includes(this.#frame.dataset.viewer);
      const kind = choices.some((choice) => choice.chosen) ? "chosen" : theirs ? "theirs" : whole ? "open" : "ready";
      under.push(ring(at, kind));
      const picked = choices.find((choice) => choice.chosen)?.counters[0];
      const face = this.#counters(place).find((each) => each.dataset.counter === picked);
      if (face && sides.length === 1) over.push(lifted(at, face.querySelector("svg")));
      if (whole?.cost) over.push(price(at, whole.cost, sides.length > 0));
    }
    for (const [name, { places, path }] of this.#marks) {
      if (this.visiting && name === "step") continue;
      under.push(...this.#known(places).map((at) => ring(at, name)));
      over.unshift(...arrow(this.#known(path), name));
    }
    this.#sheet.querySelector(".under").replaceChildren(...under);
    this.#sheet.querySelector(".over").replaceChildren(...over);
  }

  #placeAt(pixel) {
    const point = this.#view.toDrawing(pixel);
    let [nearest, least] = [null, 1];
    for (const [place, at] of this.#places) {
      const away = distance(at, point) / at.radius;
      if (away < least) [nearest, least] = [place, away];
    }
    return nearest;
  }

  /** A place with one meaning is taken at once. Any other opens its fan. */
  #tap(place) {
    const choices = this.#offered.get(place) ?? [];
    const again = this.#fan.pinned && this.#fan.place === place;
    clearTimeout(this.#peek);
    this.#fan.close();
    if (choices.length === 1) choices[0].take();
    else if (place && !again) this.#spread(place, true);
  }

  #spread(place, pinned) {
    const choices = this.#offered.get(place) ?? [];
    const stacks = this.#stacks(place).map((stack) => document.importNode(stack, true));
    const buttons = [];
    const free = stacks.flatMap((stack) => [...stack.querySelectorAll("[data-counter]")]);
    // A counter stands for the narrowest choice that names it. What has no counter left gets a button.
    for (const choice of choices.toSorted((a, b) => a.counters.length - b.counters.length)) {
      const own = free.filter((each) => choice.counters.includes(each.dataset.counter) && !each.matches(".pickable"));
      if (!own.length) {
        own.push(element("button", "fan-choice", [choice.label, choice.cost].filter(Boolean).join(" · ")));
        buttons.push(...own);
      }
      for (const button of own) {
        button.classList.add("pickable");
        button.setAttribute("aria-pressed", choice.chosen);
        button.addEventListener("click", () => {
          this.#picking = true;
          choice.take();
        });
      }
    }
    const markers = [...this.#sheet.querySelectorAll(".marker")].filter((each) => each.dataset.place === place);
    const about = [this.#places.get(place).node, ...markers].map((node) => node.querySelector("title").textContent);
    this.#fan.open(place, { about, stacks, choices: buttons, pinned });
  }

  #hover(place) {
    if (place === this.#hovered) return;
    this.#hovered = place;
    this.#sheet.style.cursor = this.#offered.has(place) ? "pointer" : "";
    const choices = this.#offered.get(place) ?? [];
    this.#sheet.querySelector(".aim")?.remove();
    const aim = choices.length ? [ring(this.#places.get(place), "aimed")] : [];
    if (choices.length === 1) aim.push(...arrow(this.#known(choices[0].path), "aimed"));
    if (aim.length) this.#sheet.querySelector(".over").prepend(shape("g", { class: "aim" }, ...aim));
    clearTimeout(this.#peek);
    if (this.#fan.pinned) return;
    this.#fan.close();
    if (place && this.#stacks(place).length) {
      this.#peek = setTimeout(() => this.#fan.pinned || this.#spread(place, false), PEEK_DELAY);
    }
  }

  #nextStack(step) {
    const places = [...new Set(this.#stacks().map((stack) => stack.dataset.place))].filter((p) => this.#places.has(p));
    const at = places.sort().indexOf(this.#fan.place);
    const place = places.at(at < 0 ? Math.min(step, 0) : (at + step) % places.length);
    if (!place) return;
    this.show([place]);
    this.#spread(place, true);
    this.#fan.focus();
  }

  #listen() {
    const sheet = this.#sheet;
    sheet.addEventListener("click", (event) => this.#tap(this.#placeAt(event)));
    sheet.addEventListener("pointermove", (event) => {
      if (event.pointerType === "mouse") this.#hover(event.buttons ? null : this.#placeAt(event));
    });
    sheet.addEventListener("pointerleave", () => this.#hover(null));
    sheet.addEventListener("pointerdown", () => this.#frame.querySelector(".layers")?.removeAttribute("open"));
    for (const type of ["scroll", "map:zoom"]) sheet.addEventListener(type, () => this.#fan.follow());
    this.#frame.addEventListener("click", ({ target }) => {
      const zoom = target.closest("[data-zoom]")?.dataset.zoom;
      if (zoom) this.#view.zoom(zoom);
      if (target.closest(".fan-close")) this.#fan.close();
    });
    this.#frame.addEventListener("keydown", (event) => {
      const step = !event.ctrlKey && !event.metaKey && !event.altKey && { n: 1, p: -1 }[event.key.toLowerCase()];
      if (step) this.#nextStack(step);
      if (event.key === "Escape" && this.#fan.pinned) {
        event.stopPropagation();
        this.#fan.close();
      }
    });
  }
}
