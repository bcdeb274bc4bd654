// "What happened since I last looked": shows the past on the game page's own map, a scene at a time.
import { mapIn } from "./map.js";
import { Pieces, onKey, pointOut } from "./replay-parts.js";

let running = null;

class Recap {
  #root;
  #map;
  #pieces = new Pieces();
  #banner = document.createElement("button");
  #number = 0;
  #count = 1;

  constructor(root, map) {
    this.#root = root;
    this.#map = map;
    // The map stays in sight when the recap's own tab does not, and must not be taken for the present.
    Object.assign(this.#banner, { type: "button", className: "recap-banner", textContent: "Replay: back to now" });
    this.#banner.dataset.recap = "close";
    this.#showPlayer(true);
    this.#button("next").focus();
  }

  async step(direction) {
    if (this.#number + direction > this.#count) return this.close();
    const number = (this.#number = Math.max(1, this.#number + direction));
    const told = this.#root.querySelector(".recap-scene");
    const scene = await this.#pieces.get(this.#address(number)).catch(() => null);
    if (running !== this || number !== this.#number) return;
    if (!scene) {
      this.#number -= direction;
      told.textContent = "That could not be fetched. Try again, or reload the page.";
      return;
    }
    const [words, drawing] = [scene.querySelector("[data-count]"), scene.querySelector("[data-drawing]")];
    this.#count = Number(words.dataset.count);
    told.replaceChildren(words);
    this.#button("back").ariaDisabled = String(number === 1);
    this.#button("next").textContent = number < this.#count ? "Next" : "Back to now";
    this.#map.visit(drawing.innerHTML);
    pointOut(this.#map, drawing);
    document.querySelector(".map").append(this.#banner);
    removeStrips();
    document.getElementById("board").prepend(scene.getElementById("recap-strips"));
    if (number < this.#count) this.#pieces.foresee(this.#address(number + 1));
  }

  close() {
    const focused = this.#root.contains(document.activeElement);
    running = null;
    this.#banner.remove();
    removeStrips();
    this.#showPlayer(false);
    this.#root.querySelector(".recap-scene").replaceChildren();
    this.#map.mark("arrived");
    this.#map.leave();
    if (focused) this.#root.querySelector(".recap-start").focus();
  }

  #address(number) {
    return `${this.#root.dataset.scenes}&scene=${number}`;
  }

  #button(name) {
    return this.#root.querySelector(`[data-recap="${name}"]`);
  }

  #showPlayer(on) {
    this.#root.querySelector(".recap-start").hidden = on;
    this.#root.querySelector(".recap-player").hidden = !on;
  }
}

function removeStrips() {
  document.getElementById("recap-strips")?.remove();
}

function act(action) {
  if (action === "close") running.close();
  else running.step(action === "next" ? 1 : -1);
}

document.addEventListener("click", (event) => {
  const start = event.target.closest(".recap-start");
  const action = event.target.closest("[data-recap]")?.dataset.recap;
  if (running && action) act(action);
  if (!start || !mapIn() || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  running = new Recap(start.closest(".recap"), mapIn());
  act("next");
});

onKey((event) => {
  const action = running && { ArrowLeft: "back", ArrowRight: "next" }[event.key];
  if (action) act(action);
  return Boolean(action);
});

document.addEventListener("keydown", (event) => {
  if (!running || event.key !== "Escape") return;
  event.preventDefault();
  act("close");
});

// The game page leaves the past by itself when the player gives an order.
document.addEventListener("map:leave", () => running?.close());
