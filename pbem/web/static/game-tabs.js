// Shows one of the game page's panels at a time. Without this they all follow each other, and the tabs are plain links.

const root = document.documentElement;
const tabs = [...document.querySelectorAll("#tabs a")];
const address = document.getElementById("game-page").dataset.address;
// Where there is room, play and the board are always in sight and need no tab.
const ALWAYS_SHOWN = ["board", "play"];
const roomy = () => !tabs[0].getClientRects().length;

export function openTab(name) {
  if (ALWAYS_SHOWN.includes(name) && roomy()) name = !root.dataset.tab || ALWAYS_SHOWN.includes(root.dataset.tab) ? "report" : root.dataset.tab;
  root.dataset.tab = name;
  for (const tab of tabs) {
    tab.setAttribute("aria-current", tab.hash === `#${name}`);
  }
  markUnread();
}

/** Shows what came of an order. The board's own tab tells that too. */
export function showPlay() {
  if (root.dataset.tab !== "board") openTab("play");
}

/** Marks the tabs that hold something new to this browser: a message from somebody else, or the others' moves. */
export function markUnread() {
  mark("chat", "a new message", [...document.querySelectorAll(".said:not(.own)")].at(-1)?.dataset.said);
  if (tabs[0].hash === "#board") mark("play", "something to answer", document.querySelector("#choosing > .block")?.textContent);
  mark("report", "news", document.getElementById("lines").dataset.since);
}

function mark(name, what, latest) {
  const [tab, key] = [tabs.find((each) => each.hash === `#${name}`), `${name} ${address}`];
  if (latest && root.dataset.tab === name) localStorage.setItem(key, latest);
  const unread = Boolean(latest) && latest !== localStorage.getItem(key);
  tab?.classList.toggle("unread", unread);
  tab?.setAttribute("aria-label", unread ? `${tab.textContent}, with ${what}` : tab.textContent);
}

for (const tab of tabs) {
  tab.addEventListener("click", (event) => {
    event.preventDefault();
    openTab(tab.hash.slice(1));
    scrollTo(0, 0);
  });
}
document.addEventListener("page:trouble", () => {
  showPlay();
  document.getElementById("trouble").scrollIntoView({ block: "nearest" });
});
addEventListener("resize", () => openTab(root.dataset.tab));
openTab(document.getElementById(location.hash.slice(1))?.closest(".panel")?.id ?? (tabs[0].matches("[data-first]") ? "board" : "play"));
