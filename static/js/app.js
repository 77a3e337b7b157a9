// Comforts only: every page works without this file. Listeners sit on the document, so they
// also serve whatever htmx swaps in.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

// Time zone: the server shows dates in it from the next page on.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const secure = location.protocol === "https:" ? "; Secure" : "";
document.cookie = `tz=${zone}; Path=/; Max-Age=31536000; SameSite=Lax${secure}`;

// Copying: <button data-copy="Copied"> copies the <code> in its <figure>.

on("click", "[data-copy]", async (button) => {
  const code = button.closest("figure").querySelector("code");
  try {
    await navigator.clipboard.writeText(code.textContent);
  } catch {
    // Browsers withhold the clipboard over plain HTTP, so leave the text ready for Ctrl+C.
    getSelection().selectAllChildren(code);
    return;
  }
  const label = button.querySelector("[aria-live]");
  button.dataset.label ??= label.textContent;
  label.textContent = button.dataset.copy;
  setTimeout(() => (label.textContent = button.dataset.label), 2000);
});

// Selecting several: [data-select] boxes inside a [data-selection].

function showSelection(selection) {
  const boxes = all("[data-select]:enabled", selection);
  const chosen = boxes.filter((box) => box.checked).length;
  for (const count of all("[data-select-count]", selection)) count.textContent = chosen;
  for (const toggle of all("[data-select-all]", selection)) {
    toggle.checked = chosen > 0 && chosen === boxes.length;
    toggle.indeterminate = chosen > 0 && chosen < boxes.length;
  }
}

on("change", "[data-selection]", (selection, { target }) => {
  if (target.matches("[data-select-all]")) {
    for (const box of all("[data-select]:enabled", selection)) box.checked = target.checked;
  }
  showSelection(selection);
});

// The second half of a double click or double tap may land on the next page, where the same place
// or key answers a row that nobody has read.
const SETTLING_MS = 500;

on("click", "form[method=post] button", (button, event) => {
  if (event.detail > 1) event.preventDefault();
});

addEventListener("pageshow", () => {
  const { dataset } = document.documentElement;
  delete dataset.settled;
  setTimeout(() => (dataset.settled = ""), SETTLING_MS);
});

// Back to a page that answered a POST fetches its address afresh, instead of showing the browser's
// error. The POST is forgotten only on leaving, so that a reload still shows a new key or a preview.
function forgetPost() {
  history.replaceState(null, "", location.href);
}

on("submit", "[data-posted] form", forgetPost);
on("click", "[data-posted] a[href]:not([href^='#'])", (link, { ctrlKey, metaKey, shiftKey }) => {
  if (!(ctrlKey || metaKey || shiftKey)) forgetPost();
});

// A reload must not show staff the text again.
if (document.querySelector("[data-forget-post]")) forgetPost();

// Menus close on a click elsewhere, when focus leaves, and on Escape.

function closeOtherMenus({ target }) {
  for (const menu of all(".menu[open]")) menu.open = menu.contains(target);
}

document.addEventListener("click", closeOtherMenus);
document.addEventListener("keyup", closeOtherMenus);

on("keydown", ".menu[open]", (menu, { key }) => {
  if (key !== "Escape") return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// Shortcuts: j and k walk the [data-item]s. A [data-key] inside an item answers only while
// that item has the focus, so a stray key decides nothing.

const TYPING = "textarea, select, input:not([type=checkbox], [type=radio])";
const STEPS = { j: 1, k: -1 };

function showShortcuts() {
  const state = document.cookie.split("; ").includes("shortcuts=off") ? "off" : "on";
  document.documentElement.dataset.shortcuts = state;
  for (const toggle of all("[data-shortcuts-toggle]")) toggle.checked = state === "on";
}

on("change", "[data-shortcuts-toggle]", ({ checked }) => {
  const age = checked ? 0 : 31536000;
  document.cookie = `shortcuts=off; Path=/; Max-Age=${age}; SameSite=Lax${secure}`;
  showShortcuts();
});

function walk(from, step) {
  const items = all("[data-item]");
  const next = items[from ? items.indexOf(from) + step : 0];
  if (!next) return;
  document.documentElement.dataset.settled = "";
  next.tabIndex = -1;
  next.focus();
}

document.addEventListener("keydown", (event) => {
  if (document.documentElement.dataset.shortcuts === "off") return;
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches(TYPING)) return;
  const item = event.target.closest("[data-item]");
  if (event.key in STEPS) return walk(item, STEPS[event.key]);

  const control = all("[data-key]").find(
    (each) => each.dataset.key === event.key && [item, null].includes(each.closest("[data-item]")),
  );
  if (!control || event.repeat) return;
  if (control.matches("button") && !("settled" in document.documentElement.dataset)) return;
  event.preventDefault();
  control.focus();
  if (!control.matches(TYPING)) control.click();
});

// On arrival, and after each htmx swap.

function enhance(root) {
  // Even with its cache off, htmx notes the address, which may hold what was searched for.
  sessionStorage.removeItem("htmx-current-path-for-history");
  showShortcuts();
  all("[data-selection]").forEach(showSelection);
  root.querySelector(".error-summary")?.focus();
}

addEventListener("pageshow", () => enhance(document));
document.addEventListener("htmx:afterSettle", ({ target }) => enhance(target));

// On a phone the navigation is a strip: bring the current entry into view, whenever it is laid out.
for (const link of all(":is(.subnav, .doors) [aria-current]")) {
  const strip = link.closest(".subnav, .doors");
  new ResizeObserver(() => {
    const [entry, view] = [link.getBoundingClientRect(), strip.getBoundingClientRect()];
    strip.scrollLeft += entry.left - view.left - (view.width - entry.width) / 2;
  }).observe(strip);
}
