// Reads a position out of a page, or out of a part of one. board.py writes it.

export const OFF_MAP = -1;

/** The pieces of each band that has been read, by its digest. The server sends only a stub for one that is named to it. */
const bands = new Map();

export class Position {
  #pieces = new Map();
  #stacks = new Map();
  #sorted = {};

  /** `root` holds the element with `data-position`. The summary in that attribute becomes this object's fields. */
  constructor(root, usualSize) {
    const source = root.querySelector("[data-position]");
    Object.assign(this, source ? JSON.parse(source.dataset.position) : { maps: [], trails: [] }); // none before the game begins
    this.digests = Array.from(source?.children ?? [], ({ dataset, textContent }) => {
      const digest = dataset.held ?? dataset.digest;
      const filled = (piece) => ({ id: "", side: "", angle: 0, markers: [], size: usualSize, ...piece, map: Number(dataset.map), at: [piece.x, piece.y] });
      const laid = (terrain) => ({ ...terrain, map: Number(dataset.map) });
      if (!bands.has(digest)) bands.set(digest, JSON.parse(textContent).map("terrain" in dataset ? laid : filled));
      return digest;
    });
    const everything = this.digests.flatMap((digest) => bands.get(digest));
    [this.all, this.terrain] = [everything.filter(({ points }) => !points), everything.filter(({ points }) => points)];
    for (const piece of this.all) {
      if (piece.id) this.#pieces.set(piece.id, piece);
      if (!this.#stacks.has(piece.map)) this.#stacks.set(piece.map, new Map());
      const [stacks, key] = [this.#stacks.get(piece.map), String(piece.at)];
      if (!stacks.has(key)) stacks.set(key, { map: piece.map, at: piece.at, pieces: [], area: 0 });
      stacks.get(key).pieces.push(piece);
      stacks.get(key).area = Math.max(stacks.get(key).area, piece.size[0] * piece.size[1]);
    }
  }

  /** For a request, so that its answer leaves out the bands that are as they are here. */
  get headers() {
    return { "Page-Has": this.digests.slice(0, 300).join(" ") };
  }

  /** Forgets the bands of every other position. No request that named them may be on its way. */
  alone() {
    for (const digest of bands.keys()) if (!this.digests.includes(digest)) bands.delete(digest);
    return this;
  }

  piece(id) {
    return this.#pieces.get(id);
  }

  /** Its `pieces` are from the bottom up. */
  stackAt({ map, at }) {
    return this.#stacks.get(map)?.get(String(at));
  }

  /** In the order of drawing: those with larger pieces lie under the others. */
  stacks(map) {
    return (this.#sorted[map] ??= [...(this.#stacks.get(map)?.values() ?? [])].sort((one, other) => other.area - one.area));
  }
}

/** The points that a report line's places stand for. */
export function pointsOf(places) {
  return places.flatMap((place) => {
    const found = /^(\d+):(-?\d+),(-?\d+)$/.exec(place);
    return found ? [{ map: Number(found[1]), at: [Number(found[2]), Number(found[3])] }] : [];
  });
}

export function nameOf(piece) {
  return piece.id || `A face-down piece of ${piece.side}`;
}

export function detailsOf(piece) {
  return [piece.text, piece.angle && `facing ${piece.angle}°`, piece.label, ...piece.markers, piece.id && piece.secrecy].filter(Boolean).join(", ");
}

export function described(piece) {
  return detailsOf(piece) ? `${nameOf(piece)} (${detailsOf(piece)})` : nameOf(piece);
}
