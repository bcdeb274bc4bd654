// Comforts only: the page works without them.
const box = document.getElementById("text");
const sheet = document.querySelector(".sheet");

// A page that answers a form can then be reloaded without the browser asking to send the form again.
history.replaceState(null, "");

box?.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) document.getElementById("send").click();
});

// A draft outlives a reload, a chat line and a look at another page. Once the form is sent, the server keeps it.
if (box) {
  const key = `draft ${box.form.action}`;
  let sent = false;
  box.value ||= sessionStorage.getItem(key) ?? "";
  box.form.addEventListener("submit", () => (sent = true));
  addEventListener("pagehide", () => sessionStorage.setItem(key, sent ? "" : box.value));
}

for (const button of document.querySelectorAll(".edit")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    box.value = [box.value.trimEnd(), button.value].filter(Boolean).join("\n");
    box.focus();
  });
}

function light(event) {
  const places = event.target.closest?.("[data-places]")?.dataset.places.split("|") ?? [];
  for (const place of sheet.querySelectorAll(".hex, .box")) {
    place.classList.toggle("lit", places.includes(place.dataset.place));
  }
}

// Every order loads the page anew, and the player should find the map as they left it.
function keepView() {
  const zoom = document.getElementById("zoom");
  const key = `view ${sheet.dataset.game}`;
  const [zoomed, left, top] = JSON.parse(sessionStorage.getItem(key)) ?? [false, 0, 0];
  zoom.checked = zoomed;
  sheet.scrollTo(left, top);
  zoom.addEventListener("change", () => {
    sheet.scrollTo((sheet.scrollWidth - sheet.clientWidth) / 2, (sheet.scrollHeight - sheet.clientHeight) / 2);
  });
  addEventListener("pagehide", () => {
    sessionStorage.setItem(key, JSON.stringify([zoom.checked, sheet.scrollLeft, sheet.scrollTop]));
  });
}

if (sheet) {
  document.addEventListener("pointerover", light);
  document.addEventListener("focusin", light);
  keepView();
}
