// The server draws every view. This script posts forms, swaps in fresh HTML and handles the keys.
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const toast = one("#toast");
const POLL_MS = 2000, TYPING_PAUSE_MS = 150;

let drawing = 0; // only the latest request may draw
let posting = false;
let revision = "";
let chosen = 0; // the position of the card that the keys act on
let chosenName = "";
const addressesBefore = new Map(); // an undone edit gives the entry its old id back

async function fetchPage(url) {
  const response = await fetch(url);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

const cards = () => all("[data-card]");

function choose(position, focus) {
  const found = cards();
  chosen = Math.max(0, Math.min(position, found.length - 1));
  chosenName = found[chosen]?.dataset.card;
  found.forEach((card, n) => card.classList.toggle("chosen", n === chosen));
  if (focus && found[chosen]) (found[chosen].matches("article") ? found[chosen] : one("a", found[chosen])).focus();
}

function chooseAgain() {
  const same = chosenName ? cards().findIndex((card) => card.dataset.card === chosenName) : -1;
  choose(same < 0 ? chosen : same);
}

async function fillLaterParts(turn) {
  for (const part of all("[data-later]")) {
    const page = await fetchPage(part.dataset.later);
    if (turn !== drawing && !one("#results")) return;
    part.replaceChildren(...(one("main", page) ?? page.body).childNodes);
  }
  chooseAgain();
}

function carryOver(typed, twin, fresh) {
  twin.classList.add("unsaved");
  const fields = [...all("[name]", twin), ...all(`[form="${twin.getAttribute("id")}"]`, fresh)];
  for (const field of [...typed.elements].filter((field) => field.name && field.type !== "hidden")) {
    const isBox = field.type === "checkbox";
    const same = fields.find((other) => other.name === field.name && (!isBox || other.value === field.value));
    if (same) Object.assign(same, isBox ? { checked: field.checked } : { value: field.value });
  }
}

async function redraw(selector = "main", isWanted = () => true) {
  const turn = ++drawing;
  const page = await fetchPage(location.href);
  if (turn !== drawing || !isWanted()) return;
  const old = one(selector), fresh = one(selector, page);
  if (!fresh) return old.replaceChildren(...one("main", page).childNodes); // a refusal
  // The slow parts stay as they are until their new text has come.
  for (const part of all("[data-later]", fresh)) {
    part.replaceChildren(...(document.getElementById(part.id) ?? part).childNodes);
  }
  for (const typed of all("form.unsaved", old)) {
    const twin = one(typed.getAttribute("id") ? `[id="${typed.getAttribute("id")}"]` : `form[action="${typed.getAttribute("action")}"]`, fresh);
    if (!twin) continue;
    twin.closest("details")?.setAttribute("open", "");
    // The edit form keeps what it began from, to notice a conflict. Others take only what was typed.
    if (typed.matches("#edit")) twin.replaceWith(typed);
    else carryOver(typed, twin, fresh);
  }
  old.replaceWith(fresh);
  document.title = page.title;
  chooseAgain();
  if (selector === "main") await fillLaterParts(turn);
}

function tell(message, undoKey, failed) {
  one("span", toast).textContent = message;
  one("input", toast).value = undoKey ?? one("input", toast).value;
  one("form", toast).hidden = !one("input", toast).value;
  toast.classList.toggle("failed", Boolean(failed));
  toast.hidden = false;
}

async function post(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  const address = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const response = await fetch(address, { method: "POST", body });
  const answer = await response.json();
  tell(answer.message, answer.undo, !response.ok);
  if (answer.conflict) {
    one("#conflict").innerHTML = answer.conflict;
    one("#conflict").scrollIntoView({ block: "center" });
  }
  if (!response.ok) return false; // what was typed stays in its form
  form.classList.remove("unsaved");
  if (one("[data-entry]")) {
    if (!toast.contains(form)) addressesBefore.set(answer.undo, location.href);
    history.replaceState(null, "", answer.entry ?? addressesBefore.get(body.get("key")) ?? location.href);
  }
  form.closest("#findings [data-card], main > [data-card]")?.remove();
  chooseAgain();
  revision = await (await fetch(document.body.dataset.revision)).text();
  return true;
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  if ((event.target.matches("[data-search]") && !event.submitter?.hasAttribute("formaction")) || posting) return;
  posting = document.body.ariaBusy = true;
  drawing++;
  try {
    if (await post(event.target, event.submitter)) redraw();
  } catch {
    tell(document.body.dataset.offline, undefined, true);
  } finally {
    posting = document.body.ariaBusy = false;
  }
});

// After the first click of a double click, the next card has moved under the pointer.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.preventDefault());

let typing;
document.addEventListener("input", ({ target: { form } }) => {
  if (!form?.matches("[data-search]")) return form?.classList.add("unsaved");
  clearTimeout(typing);
  typing = setTimeout(() => {
    history.replaceState(null, "", "?" + new URLSearchParams([...new FormData(form)].filter(([, value]) => value)));
    redraw("#results");
  }, TYPING_PAUSE_MS);
});

document.addEventListener("focusin", ({ target }) => {
  const position = cards().indexOf(target.closest("[data-card]"));
  if (position >= 0) choose(position);
});

function pressIfInSight(button) {
  const box = button?.closest("[data-card]").getBoundingClientRect();
  if (box && box.top < innerHeight - 40 && box.bottom > 40) button.click();
  else button?.scrollIntoView({ block: "center" });
}

// Keys are read by their place on the keyboard, so that they work in a Russian layout too.
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select")) return event.key === "Escape" && event.target.blur();
  const digit = !event.repeat && event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
  if (event.code === "KeyJ") choose(chosen + 1, true);
  else if (event.code === "KeyK") choose(chosen - 1, true);
  else if (event.code === "KeyU" && !event.repeat && one("input", toast).value) one("form", toast).requestSubmit();
  else if (event.code === "Slash") one("[type=search]")?.focus();
  else if (digit) pressIfInSight(one(`.chosen [data-key="${digit}"]`));
  else return;
  event.preventDefault();
});

one("#close-toast").addEventListener("click", () => (toast.hidden = true));

async function followTheDisk() {
  const isIdle = () => !posting && !one(".unsaved, main details[open] > form");
  try {
    if (document.hidden) return;
    const now = await (await fetch(document.body.dataset.revision)).text();
    if (!revision) revision = now;
    if (now === revision || !isIdle()) return;
    revision = now;
    await redraw(one("#results") ? "#results" : "main", isIdle);
  } catch {
    tell(document.body.dataset.offline, undefined, true);
  } finally {
    setTimeout(followTheDisk, POLL_MS);
  }
}

choose(0);
fillLaterParts(drawing);
followTheDisk();
