// The server decides everything. This sends each action with the present address, and swaps in what changed.
"use strict";

const parts = (page) => [...page.querySelectorAll("[data-part]")];
const spoken = () => [...document.querySelectorAll("[data-spoken]")].map((each) => each.textContent);
const sent = new Map(parts(document).map((part) => [part.id, part.outerHTML]));
const status = document.getElementById("status");
const problem = document.getElementById("problem");
let queue = Promise.resolve();
let waiting = 0;

function swap(page) {
  const focused = document.activeElement.id;
  const before = spoken();
  for (const part of parts(page)) {
    if (sent.get(part.id) === part.outerHTML) continue;
    sent.set(part.id, part.outerHTML);
    const old = document.getElementById(part.id);
    const { scrollTop = 0, scrollLeft = 0 } = old.querySelector(".scroll") ?? {};
    old.replaceWith(part);
    part.querySelector(".scroll")?.scrollTo(scrollLeft, scrollTop);
  }
  if (!focused.startsWith("instance")) document.querySelector(".newest")?.scrollIntoView({ block: "nearest" });
  document.getElementById(focused)?.focus({ preventScroll: true });
  document.title = page.title;
  status.textContent = spoken().filter((text) => !before.includes(text)).join(" ");
}

async function visit(query, remember) {
  const reply = await fetch(`/?${query}`);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const message = page.getElementById("problem")?.textContent ?? page.body.textContent;
  const paste = document.getElementById("paste");
  problem.textContent = paste.open ? "" : message;
  document.getElementById("paste-problem").textContent = paste.open ? message : "";
  if (!reply.ok) return;
  paste.close();
  swap(page);
  const address = `?${page.body.dataset.state}`;
  if (remember && address !== (location.search || "?")) history.pushState(null, "", address);
}

// Actions wait their turn, so that each of several quick clicks starts from the last one's result.
function enqueue(query, remember = true) {
  document.body.ariaBusy = ++waiting > 0;
  queue = queue
    .then(() => visit(query(), remember))
    .catch(() => (problem.textContent = "The server does not answer. Is hypspace serve still running?"))
    .then(() => (document.body.ariaBusy = --waiting > 0));
}

document.addEventListener("submit", (event) => {
  if (event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  const fields = new FormData(event.target, event.submitter);
  const keep = event.target.dataset.keep?.split(" ");
  enqueue(() => {
    const kept = [...new URLSearchParams(location.search)].filter(([key]) => keep?.includes(key) ?? true);
    const query = new URLSearchParams(kept);
    for (const [key, value] of fields) query.set(key, value);
    return query;
  });
});

document.addEventListener("change", (event) => {
  if (event.target.matches("select")) event.target.form.requestSubmit();
});

document.addEventListener("click", (event) => {
  if (event.target.id === "open-paste") document.getElementById("paste").showModal();
});

addEventListener("popstate", () => enqueue(() => location.search.slice(1), false));

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// The board is one stop for the Tab key, and the arrows move inside it.
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, textarea, select, dialog")) return;
  if (key in ARROWS && target.matches(".instance")) {
    const cell = target.closest("td");
    const row = cell.closest("table").rows[cell.parentElement.rowIndex + ARROWS[key][1]];
    row?.cells[cell.cellIndex + ARROWS[key][0]]?.querySelector(".instance")?.focus();
    event.preventDefault();
    return;
  }
  const control = [...document.querySelectorAll("[data-keys]")].find((each) => each.dataset.keys.split(" ").includes(key));
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.select();
  else control.click();
});

document.addEventListener("focusin", ({ target }) => {
  if (!target.matches(".instance")) return;
  for (const each of document.querySelectorAll(".instance")) each.tabIndex = each === target ? 0 : -1;
});
