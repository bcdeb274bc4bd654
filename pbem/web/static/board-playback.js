// Plays back what the others did, a step at a time, from what this side could see after each.
import { button, make } from "./board-elements.js";
import { pointsOf } from "./board-position.js";
import { listed } from "./map.js";
import { Pieces } from "./replay-parts.js";

const PAUSE = { least: 1300, perLetter: 25, most: 6000 };

const recap = () => document.querySelector(".recap");
const watchedKey = `watched ${document.getElementById("game-page").dataset.address}`;
const watched = () => Number(localStorage.getItem(watchedKey));

/** Whether others have done something since this browser last watched, or sent an order. */
export const hasNews = (position) => position.news > watched();

export function markWatched() {
  localStorage.setItem(watchedKey, document.getElementById("game-page").dataset.seq);
}

export class Playback {
  #view;
  #address = new URL(recap().dataset.scenes, location);
  #scenes = new Pieces();
  #trails = [];
  #told = make("div", { className: "board-told", ariaLive: "polite", tabIndex: 0, role: "group", ariaLabel: "This step" });
  #number = 0;
  #count = 1;
  #timer = null;
  #buttons;

  /** Its `contents` are for the tray, and it calls `close` to go back to the present. */
  constructor(view, close) {
    [this.#view, this.close] = [view, close];
    const { searchParams } = this.#address;
    if (hasNews(view.position)) searchParams.set("at", Math.max(searchParams.get("at"), watched() + 1));
    const repeated = { className: "repeatable" };
    this.#buttons = {
      back: button("Back", () => this.step(-1), repeated),
      play: button("Play", () => this.#play(this.#timer === null)),
      next: button("Next", () => this.step(1), { className: "primary repeatable" }),
      close: button("×", close, { ariaLabel: "Back to the present" }),
    };
    this.contents = [this.#told, make("div", { className: "row" }, Object.values(this.#buttons))];
    this.#go(1);
  }

  focus() {
    this.#buttons.next.focus();
  }

  step(direction) {
    this.#play(false);
    if (this.#number + direction > this.#count) this.close();
    else this.#go(Math.max(1, this.#number + direction));
  }

  stop() {
    this.#play(false);
    if (this.#number >= this.#count) markWatched();
    this.#number = NaN;
    this.strips?.remove();
  }

  #play(on) {
    clearTimeout(this.#timer);
    this.#timer = on ? 0 : null;
    this.#buttons.play.textContent = on ? "Pause" : "Play";
    if (on) this.#go(this.#number < this.#count ? this.#number + 1 : 1);
  }

  async #go(number) {
    const [view, before] = [this.#view, this.#number];
    const address = (scene) => `${this.#address}&scene=${scene}`;
    this.#number = number;
    const scene = await this.#scenes.get(address(number), view.position.headers).catch(() => null);
    if (number !== this.#number) return;
    if (!scene) {
      this.#number = before;
      this.#play(false);
      this.#told.textContent = "That could not be fetched. Try again.";
      return;
    }
    const [words, position] = [scene.querySelector("[data-count]"), view.read(scene)];
    const trails = Array.from(words.querySelectorAll("[data-places]"), (line) => listed(line.dataset.places));
    this.#count = Number(words.dataset.count);
    this.#trails[number] = trails;
    this.#told.replaceChildren(...words.children);
    this.#buttons.back.ariaDisabled = number === 1;
    this.#buttons.next.textContent = number < this.#count ? "Next" : "Back to now";
    this.strips?.remove();
    document.getElementById("board").prepend((this.strips = scene.getElementById("recap-strips")));
    view.show(position, { trails: this.#trails.slice(0, number + 1).flat(), slide: trails.length > 0 && number === before + 1 && before > 0 });
    view.bringIntoSight(pointsOf(trails.flat()));
    if (number === this.#count) return this.#play(false);
    this.#scenes.foresee(address(number + 1), position.headers);
    const pause = Math.min(PAUSE.most, PAUSE.least + PAUSE.perLetter * (trails.length ? 0 : this.#told.textContent.length));
    if (this.#timer !== null) this.#timer = setTimeout(() => this.#go(number + 1), pause);
  }
}
