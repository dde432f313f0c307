// Zoom, filters and click-through. The page is complete without this script, which only hides, moves and copies nodes.

/** @param {string} selector @param {ParentNode} [parent] */
const all = (selector, parent = document) => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const control = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @param {HTMLElement} item @param {string} name */
const position = (item, name) => Number(item.style.getPropertyValue(name));
/** The entry or state that an item of the chart stands for. @param {HTMLElement} link */
const targetOf = (link) => byId((link.getAttribute("href") ?? "").slice(1));

const root = document.documentElement;
const chart = document.getElementById("chart");
const entries = all(".entry");
const links = all("#chart a");
const controls = ["search", "level", "source", "object"].map(control);
const whole = { from: 0, span: Number(chart?.dataset.span ?? 1) };
let view = whole;
/** @type {HTMLElement | undefined} */
let inspected;

// Filters

function filter() {
  const [search, level, source, object] = controls.map(({ value }) => value);
  const words = search.toLowerCase().split(/\s+/);
  /** @param {HTMLElement} item */
  const says = (item) => words.every((word) => `${item.textContent} ${item.dataset.object}`.toLowerCase().includes(word));
  for (const entry of entries) {
    const { dataset } = entry;
    const isInView = view === whole || (Number(dataset.to) >= view.from && Number(dataset.from) <= view.from + view.span);
    const isOfLevel = !level || entry.matches(level === "moment" ? ".moment" : ".warning, .critical");
    const isChosen = (!source || dataset.source === source) && (!object || dataset.object === object);
    entry.hidden = !(isInView && isOfLevel && isChosen && says(entry));
  }
  for (const link of links) {
    const target = targetOf(link);
    const isOfObject = !object || link.closest(".lane")?.getAttribute("data-object") === object;
    link.classList.toggle("dim", link.matches(".bar") ? !(isOfObject && says(target)) : Boolean(target.hidden));
  }
  const shown = entries.filter((entry) => !entry.hidden).length;
  const tally = `${shown} of ${entries.length} entries${view === whole ? "" : ", in the zoomed range"}`;
  byId("shown").textContent = tally;
  byId("matches").textContent = shown < entries.length ? tally : "";
}

function clear() {
  for (const each of controls) each.value = "";
  show(whole);
}

// Zoom

/** @param {typeof whole} next */
function show(next) {
  view = next;
  if (chart) {
    chart.style.setProperty("--from", String(view.from));
    chart.style.setProperty("--span", String(view.span));
    for (const item of all("a, .doubt", chart)) {
      item.hidden = position(item, "--b") < view.from || position(item, "--a") > view.from + view.span;
    }
    drawTicks(chart.dataset);
    rove(links.find((link) => link.tabIndex === 0 && !link.hidden) ?? links.find((link) => !link.hidden));
  }
  filter();
}

/** @param {DOMStringMap} axis */
function drawTicks({ origin, offset, steps = "" }) {
  const step = steps.split(",").map(Number).find((step) => view.span / step < 9) ?? view.span / 9;
  const [start, end] = step < 60 ? [11, 19] : step < 7200 ? [11, 16] : step < 86400 ? [5, 16] : [0, 10];
  const zero = Number(origin) / 1000 + Number(offset);
  const ticks = [];
  for (let time = Math.ceil((zero + view.from) / step) * step; time <= zero + view.from + view.span; time += step) {
    const tick = document.createElement("span");
    tick.className = "tick";
    tick.style.setProperty("--a", String(time - zero));
    tick.textContent = new Date(time * 1000).toISOString().slice(start, end).replace("T", " ");
    ticks.push(tick);
  }
  byId("ticks").replaceChildren(...ticks);
}

const earliest = Math.min(0, ...entries.map((entry) => Number(entry.dataset.from) - whole.span / 30));
const latest = Math.max(whole.span, ...entries.map((entry) => Number(entry.dataset.to)));

/** Shows a stretch of time, kept within that of the entries. @param {number} from @param {number} span */
function showRange(from, span) {
  span = Math.min(Math.max(span, 2), latest - earliest);
  show({ from: Math.min(Math.max(from, earliest), latest - span), span });
}

/** @param {number} factor @param {number} [around] the second that stays in place */
function zoom(factor, around = view.from + view.span / 2) {
  showRange(around - (around - view.from) * factor, view.span * factor);
}

/** @param {number} direction */
const pan = (direction) => showRange(view.from + (direction * view.span) / 4, view.span);

/** How far across the tracks a pointer is, from 0 to 1. @param {MouseEvent} event */
function across(event) {
  const { left, width } = all(".grid")[0].getBoundingClientRect();
  return Math.min(Math.max((event.clientX - left) / width, 0), 1);
}

/** @param {MouseEvent} down */
function drag(down) {
  if (down.button !== 0 || !(down.target instanceof Element) || !down.target.closest(".track")) return;
  down.preventDefault();
  const selection = byId("selection");
  const dragging = new AbortController();
  /** @param {MouseEvent} event */
  const range = (event) => [across(down), across(event)].sort((a, b) => a - b);
  addEventListener("mousemove", (event) => {
    const [left, right] = range(event);
    selection.hidden = Math.abs(event.clientX - down.clientX) < 6;
    Object.assign(selection.style, { left: `${left * 100}%`, right: `${100 - right * 100}%` });
  }, dragging);
  addEventListener("mouseup", (event) => {
    dragging.abort();
    if (selection.hidden) return;
    const [left, right] = range(event);
    showRange(view.from + left * view.span, (right - left) * view.span);
    // The click that ends a drag must still see the selection, to know that it is none.
    setTimeout(() => (selection.hidden = true));
  }, dragging);
}

// Click-through

/** @param {HTMLElement} [link] none closes the panel */
function inspect(link) {
  inspected?.removeAttribute("aria-current");
  inspected = link;
  byId("inspector").hidden = !link;
  if (!link) return;
  link.setAttribute("aria-current", "true");
  const target = targetOf(link);
  byId("inspected").replaceChildren(...all("time, .what, .proof", target).map((part) => part.cloneNode(true)));
  byId("locate").hidden = !target.matches(".entry");
  byId("locate").setAttribute("href", `#${target.id}`);
}

function locate() {
  if (!inspected) return;
  const target = targetOf(inspected);
  if (target.hidden) clear();
  target.setAttribute("open", "");
  inspect();
}

// Keyboard

/** Makes one item the chart's only stop for the Tab key. @param {HTMLElement} [current] */
function rove(current) {
  for (const link of links) link.tabIndex = link === current ? 0 : -1;
}

/** @param {HTMLElement} link @param {number} along @param {number} down */
function move(link, along, down) {
  const start = (/** @type {HTMLElement} */ item) => Math.max(position(item, "--a"), view.from);
  const lanes = all(".flags, .group[open] .lane").map((lane) => all("a:not([hidden])", lane).sort((a, b) => start(a) - start(b)));
  const rows = lanes.filter((row) => row.length > 0);
  const row = rows[rows.findIndex((row) => row.includes(link)) + down] ?? [];
  const distance = (/** @type {HTMLElement} */ item) => Math.abs(start(item) - start(link));
  const next = down ? row.sort((a, b) => distance(a) - distance(b))[0] : row[row.indexOf(link) + along];
  next?.focus();
  if (next && inspected) inspect(next);
}

/** @param {KeyboardEvent} event */
function press(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof HTMLElement)) return;
  if (key === "Escape") {
    inspected?.focus();
    return inspect();
  }
  if (target.matches("input, select")) return;
  const link = links.includes(target) ? target : undefined;
  const around = link && Math.max(position(link, "--a"), view.from);
  const along = { ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0;
  const down = { ArrowUp: -1, ArrowDown: 1 }[key] ?? 0;
  if (key === "/") byId("search").focus();
  else if (chart && (key === "+" || key === "=")) zoom(0.5, around);
  else if (chart && key === "-") zoom(2, around);
  else if (chart && key === "0") show(whole);
  else if (chart && along && event.shiftKey) pan(along);
  else if (link && (along || down)) move(link, along, down);
  else return;
  if (link?.hidden) links.find((other) => other.tabIndex === 0)?.focus();
  event.preventDefault();
}

// Wiring

if (chart) {
  byId("zoom-in").onclick = () => zoom(0.5);
  byId("zoom-out").onclick = () => zoom(2);
  byId("zoom-reset").onclick = () => show(whole);
  byId("pan-left").onclick = () => pan(-1);
  byId("pan-right").onclick = () => pan(1);
  chart.onmousedown = drag;
  chart.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(event.deltaY < 0 ? 0.85 : 1 / 0.85, view.from + across(event) * view.span);
  }, { passive: false });
}
for (const link of links) {
  link.onfocus = () => rove(link);
  link.onclick = (event) => {
    event.preventDefault();
    if (!byId("selection").hidden) return;
    link.focus();
    inspect(link);
  };
}
for (const block of all("pre")) {
  const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
  const [code] = all("code", block);
  button.onclick = () => {
    getSelection()?.selectAllChildren(code);
    navigator.clipboard?.writeText(code.textContent ?? "").then(() => (button.textContent = "Copied"), () => {});
  };
  block.append(button);
}
const objects = new Set(entries.map((entry) => entry.dataset.object));
byId("object").append(...[...objects].sort().map((object) => new Option(object, object)));
for (const each of controls) each.oninput = filter;
byId("clear").onclick = clear;
byId("close").onclick = () => inspect();
byId("locate").onclick = locate;
byId("theme").onclick = () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
};
addEventListener("keydown", press);
root.classList.add("scripted");
show(whole);
