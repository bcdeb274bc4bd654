// Plays on the free board of a game's page: keeps the selection, and turns the player's gestures into orders.
import { CHOSEN } from "./board-drawing.js";
import { button, make, refill } from "./board-elements.js";
import { same } from "./board-geometry.js";
import { Gestures } from "./board-gestures.js";
import { byStack, drawPlan, drawRuler, gathering, inFormation, isGround, isSound, piecesIn, planText, spotFor } from "./board-moving.js";
import { Orders, isDue } from "./board-orders.js";
import { PANELS } from "./board-panels.js";
import { REVEALING, pieceMenu, quickActs } from "./board-piece-menu.js";
import { Playback, hasNews, markWatched } from "./board-playback.js";
import { OFF_MAP, described, nameOf, pointsOf } from "./board-position.js";
import { trayContents } from "./board-tray.js";
import { openBoard } from "./board-view.js";
import { busy } from "./game-live.js";
import { openTab } from "./game-tabs.js";
import { listed } from "./map.js";

const AIMABLE = { touch: 16, mouse: 8 }; // screen pixels to a piece, below which a tap zooms in
const SLACK = 12; // screen pixels by which a finger may miss a piece
const MOST_LEGS = 40;
const TOOL_KEYS = { "/": "pieces", d: "dice", t: "tracks", c: "remark", r: "ruler", w: "playback" };
const ACT_KEYS = { f: "flip", "[": "left", "]": "right" };
const NOTHING = { ids: [], opened: null, several: false, proposals: [], ruler: null, request: null };

const byId = (id) => document.getElementById(id);

class Player {
  #present;
  #playback = null;
  #gestures;
  #panels = {};
  #panel = null;
  /** What is drawn while a pointer hovers or drags, and while a move is on its way. */
  #preview = null;
  #sending = null;

  /**
   * The state of play is in `NOTHING`'s keys: the selected pieces' `ids`, the stack last `opened`, whether taps select
   * `several`, moves that wait for a button as `proposals`, the `ruler`'s spots, and a `request` for a place.
   */
  constructor(view) {
    Object.assign(this, NOTHING, { view, orders: new Orders(view) });
    this.#present = view.position;
    this.#gestures = new Gestures(view, this);
    view.addEventListener("drawn", ({ detail }) => this.#drawMarks(detail));
    // In place, since a button that is replaced under a finger gets no click.
    view.addEventListener("named", () => view.frame.querySelectorAll(".proposal").forEach((each, at) => (each.textContent = this.proposals[at].label())));
    view.addEventListener("opened", () => this.change({ proposals: [], ruler: this.ruler && [] }));
    view.frame.addEventListener("click", ({ target }) => this.#use(target.closest("[data-tool]")?.dataset.tool));
    view.frame.addEventListener("keydown", (event) => this.#frameKey(event) && event.preventDefault());
    document.addEventListener("page:updated", () => this.#update());
    document.addEventListener("page:sent", ({ detail }) => detail.played && this.#stopPlayback());
    document.addEventListener("page:recovered", () => document.querySelector("#feedback .bad") || this.change(NOTHING));
    document.addEventListener("click", (event) => this.#pageClick(event));
    document.addEventListener("pointerover", ({ target }) => target.closest?.("#report") && view.pointOut(listed(target.dataset.places)));
    this.#render();
  }

  /** The side that the viewer plays on the board, or nothing if they only watch. */
  get side() {
    return this.#playback ? "" : this.#present.side;
  }

  /** The selected pieces, with each stack from the bottom up. */
  get pieces() {
    const ids = new Set(this.ids);
    return ids.size ? this.#present.all.filter(({ id }) => ids.has(id)) : [];
  }

  /** All the pieces of the stacks that are selected from, or open, from the top down. */
  get fanned() {
    const stacks = [...this.pieces, ...(this.opened ? [this.opened] : [])].map((each) => this.#present.stackAt(each));
    return [...new Set(stacks)].flatMap((stack) => stack?.pieces.toReversed() ?? []);
  }

  change(state) {
    Object.assign(this, state);
    this.#preview = null;
    this.#render();
  }

  /** The selection follows its pieces. What was about to be done with them is dropped if they have changed. */
  #update() {
    const before = JSON.stringify(this.pieces);
    this.#present = this.view.read(document.getElementById("board"));
    if (!this.#playback) this.view.show(this.#present.alone());
    else if (this.#playback.strips) byId("board").prepend(this.#playback.strips);
    if (JSON.stringify(this.pieces) !== before) {
      this.#gestures.cancel();
      if (this.#panel?.ofPieces) this.#showPanel(null);
      Object.assign(this, { ids: this.pieces.map(({ id }) => id), proposals: [], opened: null });
    }
    this.#panel?.refresh?.();
    this.change({});
  }

  #render() {
    const { frame, surface } = this.view;
    const [tray, tool] = [frame.querySelector(".board-tray"), (name) => frame.querySelector(`[data-tool="${name}"]`)];
    if (!this.#playback) refill(tray, this.view.map === null ? [] : trayContents(this), surface);
    frame.classList.toggle("past", Boolean(this.#playback));
    for (const each of frame.querySelectorAll("[data-playing]")) each.hidden = !this.#present.side;
    for (const name of Object.keys(PANELS)) tool(name).ariaExpanded = Boolean(this.#panel) && this.#panel === this.#panels[name];
    tool("ruler").ariaPressed = Boolean(this.ruler);
    tool("undo").ariaDisabled = !byId("undo");
    tool("undo").title = byId("undo")?.title ?? "";
    tool("pass").ariaDisabled = !this.#present.ending;
    tool("pass").lastChild.textContent = this.#present.ending?.[0] === "ready" ? "Ready" : "Pass";
    tool("playback").hidden = Boolean(this.#playback) || !hasNews(this.#present);
    this.view.redraw(false);
  }

  #drawMarks(painter) {
    const { view } = this;
    if (this.#playback) return;
    for (const [piece] of byStack(this.pieces)) if (piece.map === view.map) painter.halo(this.#present.stackAt(piece), CHOSEN);
    if (this.#sending) drawPlan(view, painter, this.#sending, "Sending…", { copies: false });
    if (this.#preview) this.#preview(painter);
    else if (this.ruler) drawRuler(view, painter, this.ruler.map(({ rests }) => rests));
    else if (this.proposals[0]?.drawn) drawPlan(view, painter, this.proposals[0].plan, "");
  }

  #showPreview(draw) {
    if (draw || this.#preview) this.view.redraw(false);
    this.#preview = draw;
  }

  // What Gestures calls.

  tap(point, { touch, adding, exact }) {
    const { view, pieces } = this;
    // Above another tab, a phone has no room for the tray.
    if (!view.frame.querySelector(".board-tools").offsetHeight) {
      openTab("board");
      return true;
    }
    if (this.#playback) return false;
    if (this.#panel) return this.escape();
    if (this.ruler) {
      this.measure(point);
      return true;
    }
    const waiting = this.request || (this.side && pieces.length > 0);
    const stack = !this.request && view.stackUnder(point, touch && !waiting ? SLACK : 0, (each) => !waiting || adding || each.pieces.some((piece) => pieces.includes(piece)) || !isGround(each, pieces));
    const size = stack ? Math.max(Math.sqrt(stack.area) * view.scale, view.pieceSize) : view.pieceSize;
    if (!exact && size < AIMABLE[touch ? "touch" : "mouse"]) view.zoomAt(point);
    else if (stack) this.#choose(stack, adding || this.several);
    else if (!waiting || !view.geometry.holds(point)) return this.fanned.length > 0 && !this.request && this.escape();
    else if (this.request) this.act(this.request.line(spotFor(view, point)));
    else if (!adding) this.#aim(spotFor(view, point, pieces));
    return true;
  }

  /** A finger drags only what is selected, or is the player's own and was held, so that a pan which starts on a piece is still a pan. */
  grip(point, { touch, held, adding }) {
    const { view } = this;
    if (this.#playback || this.request || this.#panel) return null;
    if (this.ruler) return touch && !held ? null : this.#rulerDrag(point);
    const stack = view.stackUnder(point);
    if (adding || (held && !stack)) return this.side ? this.#boxDrag(point) : null;
    if (!stack || !this.side || busy() || Math.sqrt(stack.area) * view.scale < AIMABLE[touch ? "touch" : "mouse"] / 2) return null;
    if (stack.pieces.some(({ id }) => this.ids.includes(id))) return this.#pieceDrag(point, stack, this.ids);
    const ids = this.#usual(stack.pieces);
    const ours = stack.pieces.some(({ id, side }) => id && ["", this.side].includes(side));
    return ids.length && (!touch || (held && ours)) && !isGround(stack, [{ size: view.typicalSize }]) ? this.#pieceDrag(point, stack, ids) : null;
  }

  hover(point) {
    const { view, pieces } = this;
    const stack = point && view.stackUnder(point);
    view.surface.title = stack?.pieces.slice(-12).toReversed().map(described).join("\n") ?? "";
    view.surface.classList.toggle("over-piece", Boolean(stack));
    const aiming = point && view.geometry.holds(point) && !this.#panel && !this.#playback;
    if (aiming && this.ruler?.length) return this.#showPreview((painter) => drawRuler(view, painter, [...this.ruler.map(({ rests }) => rests), view.geometry.snapped(point)]));
    const plan = aiming && this.side && pieces.length && !this.request && !this.proposals[0]?.drawn && (!stack || isGround(stack, pieces)) && gathering(pieces, spotFor(view, point, pieces));
    this.#showPreview(plan && !this.#sending ? (painter) => drawPlan(view, painter, plan, planText(view, plan), { copies: false }) : null);
  }

  cursorMoved(point) {
    const { view } = this;
    const here = view.stackUnder(point)?.pieces.toReversed().map(described).join("; ");
    const say = () => (byId("board-said").textContent = [view.names.get(view.map, point), here ?? "empty"].filter(Boolean).join(": "));
    view.removeEventListener("named", this.sayPlace);
    view.addEventListener("named", (this.sayPlace = say), { once: true });
    say();
    this.hover(point);
  }

  menu(point) {
    const stack = this.view.stackUnder(point);
    if (stack && !this.#playback && !stack.pieces.some(({ id }) => this.ids.includes(id))) this.#choose(stack, false);
    this.openMenu();
  }

  key(key) {
    const quick = this.side && this.pieces.length ? quickActs(this) : {};
    if (key in TOOL_KEYS) this.#use(TOOL_KEYS[key]);
    else if (key in ACT_KEYS) this.act(quick[ACT_KEYS[key]]);
    else if (key === "Delete") this.remove(quick.eliminate);
    else if (key === "m") this.openMenu();
    else if ((key === "n" || key === "p") && !this.#playback) this.#nextStack(key === "n" ? 1 : -1);
    else return false;
    return true;
  }

  // Selecting.

  /** What a tap on a stack selects: its pieces that can be named, but no other side's if the viewer has any there. */
  #usual(pieces) {
    const { side } = this;
    const own = side && pieces.some((piece) => piece.side === side);
    return pieces.filter((piece) => piece.id && (!own || ["", side].includes(piece.side))).map(({ id }) => id);
  }

  /** A tap on another stack selects it. Moving the pieces that were selected onto it takes a button. */
  #choose(stack, adding) {
    const { view, pieces } = this;
    const [ids, others] = [this.#usual(stack.pieces), pieces.filter((piece) => !stack.pieces.includes(piece))];
    const again = others.length < pieces.length;
    if (again && (adding || !others.length)) return this.change(others.length ? { ids: others.map(({ id }) => id), opened: null, proposals: [] } : NOTHING);
    const plan = gathering(others, { map: stack.map, at: stack.at, rests: stack.at, exact: true });
    const label = () => `Move ${others.length > 1 ? `those ${others.length}` : others[0].id} here`;
    const proposals = this.side && others.length ? [{ label, plan }] : [];
    this.change({ ids: adding ? [...this.ids, ...ids] : ids, opened: stack, proposals });
    view.uncover(stack.at);
  }

  /** From a whole stack, the first tap in the fan picks that piece alone. Later ones add and remove. */
  toggle(piece) {
    if (!piece.id) return;
    const { ids } = this;
    const alone = !this.several && this.picked !== ids && ids.length > 1 && byStack(this.pieces).length === 1;
    this.picked = alone ? [piece.id] : ids.includes(piece.id) ? ids.filter((id) => id !== piece.id) : [...ids, piece.id];
    this.change({ ids: this.picked, opened: piece, proposals: [] });
  }

  find(piece) {
    this.#showPanel(null);
    if (piece.map !== OFF_MAP) this.view.open(piece.map);
    this.change({ ...NOTHING, ids: [piece.id], opened: piece });
    this.view.bringIntoSight([piece]);
    if (piece.map !== OFF_MAP) this.#gestures.cursor = piece.at;
  }

  #nextStack(direction) {
    const stacks = this.#present.stacks(this.view.map);
    const now = stacks.findIndex(({ at }) => same(at, this.#gestures.cursor ?? []));
    const stack = stacks.at((now < 0 && direction < 0 ? -1 : now + direction) % stacks.length);
    if (!stack) return;
    this.view.bringIntoSight([stack]);
    this.#gestures.moveCursor(stack.at);
  }

  /** One step back. Says whether there was one to take. */
  escape() {
    if (this.#gestures.cancel()) return true;
    if (this.#playback) this.#stopPlayback();
    else if (this.#panel) this.#showPanel(null);
    else if (this.ruler || this.request) this.change({ ruler: null, request: null, proposals: [] });
    else if (this.fanned.length) this.change(NOTHING);
    else return false;
    return true;
  }

  #boxDrag(start) {
    const corners = (end) => [start, [end[0], start[1]], end, [start[0], end[1]]];
    return {
      begin: () => this.#showPreview((painter) => painter.ring(start, CHOSEN, 28)),
      move: (end) => this.#showPreview(end && ((painter) => painter.shade(corners(end), CHOSEN))),
      cancel: () => this.#showPreview(null),
      drop: (end) => this.change({ ids: [...this.ids, ...this.#usual(piecesIn(this.view, [start, end]))], proposals: [] }),
    };
  }

  // Moving.

  /** A tap on a place moves at once only when that is plainly meant, and can be undone. */
  #aim(spot) {
    const { view, pieces } = this;
    const [plan, stacks] = [gathering(pieces, spot), byStack(pieces)];
    if (!isSound(view, plan)) return;
    if (stacks.length === 1 && !this.several && isDue() && !busy() && pieces.every(({ side }) => ["", this.side].includes(side))) return this.move(plan);
    const leader = this.#present.piece(this.ids[0]);
    const formation = stacks.length > 1 && pieces.every(({ map }) => map === leader.map && map !== OFF_MAP) && inFormation(view, pieces, leader, spot);
    const proposals = [{ label: () => (stacks.length > 1 ? "Stack all here" : `Move to ${planText(view, plan) || "here"}`), plan, drawn: true }];
    if (formation && isSound(view, formation)) proposals.unshift({ label: () => "Move in formation", plan: formation, drawn: true });
    this.change({ proposals });
  }

  #pieceDrag(start, stack, ids) {
    const { view } = this;
    const leader = () => this.pieces.find(({ map, at }) => map === stack.map && same(at, stack.at));
    const planFor = (point) => inFormation(view, this.pieces, leader(), spotFor(view, stack.at.map((value, axis) => value + point[axis] - start[axis]), this.pieces));
    const move = (point) => {
      const plan = point && planFor(point);
      this.#showPreview(plan && ((painter) => drawPlan(view, painter, plan, isSound(view, plan) && planText(view, plan, leader()))));
    };
    return {
      begin: () => {
        this.change({ ids, opened: null, proposals: [] });
        view.frame.classList.add("dragging");
        move(start);
      },
      move,
      cancel: () => {
        view.frame.classList.remove("dragging");
        this.#showPreview(null);
      },
      drop: (point) => isSound(view, planFor(point)) && this.move(planFor(point)),
    };
  }

  /** The warning for pieces that would leave a private map face up. */
  exposing(pieces, map) {
    const owner = (number) => this.view.maps[number]?.owner;
    const shown = !owner(map) && pieces.some((piece) => owner(piece.map) && piece.secrecy !== "hidden");
    return shown ? { label: "Move", warning: REVEALING } : { label: "Move" };
  }

  async move(plan) {
    const lines = plan.map(({ pieces, path }) => this.orders.move(pieces, path));
    const sending = () => {
      this.#sending = plan;
      this.change({});
    };
    await this.remove(lines.join("\n"), { ...this.exposing(plan.flatMap(({ pieces }) => pieces), plan[0].path.at(-1).map), sending });
    if (this.#sending === plan) this.#sending = null;
    this.change({});
  }

  /** Sends an order after which its pieces are no longer selected, so that a stray tap cannot move them on. */
  async remove(line, asking) {
    const ids = this.ids;
    if ((await this.act(line, asking)) && this.ids.every((id) => ids.includes(id))) this.change(NOTHING);
  }

  async act(line, asking) {
    const panel = this.#panel;
    const played = await this.orders.send(line, asking);
    if (!played) return false;
    markWatched();
    if (panel === this.#panel) this.#showPanel(null);
    this.change({ request: null });
    return true;
  }

  /** Has the next tap on the map choose a spot, of which `line` makes an order. */
  ask(prompt, line) {
    this.#showPanel(null);
    this.change({ request: { prompt, line }, ruler: null, proposals: [] });
  }

  // Measuring.

  /** Adds a leg to the ruler, or with null takes the last away. A ruler that starts at the selection can be its path. */
  measure(point) {
    const { view, pieces } = this;
    const stack = point && view.geometry.measured && !this.ruler.length && view.stackUnder(point);
    const at = stack ? stack.at : point;
    if (at && (!view.geometry.holds(at) || this.ruler.length > MOST_LEGS)) return;
    const ruler = at ? [...this.ruler, { map: view.map, at, rests: view.geometry.snapped(at) }] : this.ruler.slice(0, -1);
    const leads = this.side && ruler.length > 1 && pieces.length && pieces.every((piece) => piece.map === view.map && same(piece.at, ruler[0].at));
    this.change({ ruler, proposals: leads ? [{ label: () => "Move along it", plan: gathering(pieces, ...ruler.slice(1)) }] : [] });
  }

  #rulerDrag(start) {
    const { view } = this;
    return {
      begin: () => {
        this.ruler = [];
        this.measure(start);
      },
      move: (end) => this.#showPreview(end && ((painter) => drawRuler(view, painter, [start, end].map((point) => view.geometry.snapped(point))))),
      cancel: () => this.#showPreview(null),
      drop: (end) => this.measure(end),
    };
  }

  // The tools.

  #use(tool) {
    const { view, pieces } = this;
    const { ending } = this.#present;
    if (!tool || view.frame.querySelector(`[data-tool="${tool}"][data-playing][hidden]`)) return;
    this.#stopPlayback();
    if (tool in PANELS) return this.#showPanel(this.#panel === (this.#panels[tool] ??= PANELS[tool](this)) ? null : this.#panels[tool]);
    this.#showPanel(null);
    if (tool === "undo") byId("undo")?.click();
    if (tool === "pass" && ending) this.remove(ending[0], { label: ending[1], warning: "This ends your turn, and your orders can then no longer be undone." });
    if (tool === "playback") this.#startPlayback();
    const start = pieces.filter(({ map }) => map === view.map).slice(0, 1).map(({ map, at }) => ({ map, at, rests: at }));
    if (tool === "ruler") this.change({ ruler: this.ruler ? null : start, request: null, proposals: [] });
  }

  openMenu() {
    const { pieces } = this;
    if (this.side && pieces.length) this.#showPanel({ title: pieces.length > 1 ? `${pieces.length} pieces` : nameOf(pieces[0]), contents: pieceMenu(this), ofPieces: true });
  }

  #showPanel(panel) {
    const element = this.view.frame.querySelector(".board-panel");
    if (!panel && element.contains(document.activeElement)) this.view.surface.focus({ preventScroll: true });
    this.#panel = panel;
    Object.assign(element, { hidden: !panel, ariaLabel: panel?.title ?? "Tools" });
    const head = panel && make("div", { className: "row" }, make("h2", {}, panel.title), button("×", () => this.#showPanel(null), { ariaLabel: "Close", className: "board-close" }));
    element.replaceChildren(...(panel ? [head, make("div", { className: "board-panel-body" }, panel.contents)] : []));
    panel?.refresh?.();
    // A phone's keyboard would cover a list, so there it comes up only for what has to be typed.
    if (panel) ((panel.typing || matchMedia("(hover: hover)").matches) && panel.focus ? panel.focus : element).focus({ preventScroll: true });
    this.#render();
  }

  #startPlayback() {
    if (this.#playback || !document.querySelector(".recap")) return;
    openTab("board");
    this.#playback = new Playback(this.view, () => this.#stopPlayback());
    this.view.frame.querySelector(".board-tray").replaceChildren(...this.#playback.contents);
    this.#showPanel(null);
    this.#playback.focus();
  }

  #stopPlayback() {
    if (!this.#playback) return;
    this.#playback.stop();
    this.#playback = null;
    this.view.show(this.#present);
    this.#render();
  }

  #frameKey({ key, target }) {
    if (document.querySelector(":popover-open")) return false;
    const step = this.#playback && target !== this.view.surface && !target.matches("select") && { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) this.#playback.step(step);
    return Boolean(step) || (key === "Escape" && this.escape());
  }

  /** The report's link starts the playback, and each of its lines leads to its place. */
  #pageClick(event) {
    const line = event.target.closest("#report [data-places]");
    if (!line && (!event.target.closest(".recap-start") || event.ctrlKey || event.metaKey || event.shiftKey)) return;
    event.preventDefault();
    if (line) {
      this.view.bringIntoSight(pointsOf(listed(line.dataset.places)));
      return this.view.pointOut(listed(line.dataset.places));
    }
    this.#startPlayback();
  }
}

export const player = new Player(await openBoard());
