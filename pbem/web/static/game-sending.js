// Remembers the order on its way until it is answered, so that one whose answer is lost is never played twice.

const NOT_THE_ORDER = ["csrf_token", "key", "stamp", "pick"];
const storageKey = `unanswered ${document.getElementById("game-page").dataset.address}`;

/**
 * The last order that got no answer, or null. It has the `body` that was posted, its `form`'s key, and a `fate`:
 * "unknown" until the server has been asked, and then "arrived", "missing", or "unknowable" if it would not say.
 */
export let unanswered = JSON.parse(sessionStorage.getItem(storageKey));

export function setUnanswered(order) {
  unanswered = order;
  sessionStorage.setItem(storageKey, JSON.stringify(order));
}

/** Whether these fields give the unanswered order again, even from a page that has been updated since. */
export function repeatsUnanswered(fields) {
  return Boolean(unanswered) && orderIn(fields) === orderIn(new URLSearchParams(unanswered.body));
}

/** A repeat gets the first one's key, by which the server knows it. Any other order gets a key of its own. */
export function keyFor(fields) {
  return repeatsUnanswered(fields) ? new URLSearchParams(unanswered.body).get("key") : newKey();
}

export function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** A button's order does not depend on what is in the order box. */
function orderIn(fields) {
  return fields.get("order") ?? JSON.stringify([...fields].filter(([name]) => !NOT_THE_ORDER.includes(name)));
}
