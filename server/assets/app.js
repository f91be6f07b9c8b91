// Keeps pages live. Every page also works without this.
"use strict";

const POLL_MS = 2000;
const MAX_LOG_CHARACTERS = 1_000_000;

// Set while a part that is in use waits for its update.
let isBehind = false;

// Fetches the page again, and swaps the parts that have changed, unless someone is using them.
async function refresh() {
  const response = await fetch(location.href, { headers: { accept: "text/html" } });
  if (!response.ok || response.redirected) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  isBehind = false;
  for (const part of document.querySelectorAll("[data-live]")) {
    const update = fresh.getElementById(part.id);
    const selection = getSelection();
    const isSelected = !selection.isCollapsed && part.contains(selection.anchorNode);
    if (!update || update.isEqualNode(part)) continue;
    if (isSelected || part.querySelector("details[open]")) {
      isBehind = true;
      continue;
    }
    const controls = () => [...part.querySelectorAll("a, button, [tabindex]")];
    const focused = controls().indexOf(document.activeElement);
    const scrolled = [...part.querySelectorAll(".scrolls")].map((box) => box.scrollTop);
    part.toggleAttribute("data-poll", update.hasAttribute("data-poll"));
    part.replaceChildren(...update.childNodes);
    part.querySelectorAll(".scrolls").forEach((box, index) => (box.scrollTop = scrolled[index] ?? 0));
    controls()[focused]?.focus({ preventScroll: true });
  }
}

// One refresh at a time, so that an older answer never replaces a newer one.
let refreshing = Promise.resolve();
const refreshNext = () => (refreshing = refreshing.then(refresh).catch(() => {}));

async function poll() {
  while (isBehind || document.querySelector("[data-poll]")) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (!document.hidden) await refreshNext();
  }
}

// A browser has few connections for each host, so a hidden tab gives its streams up.
function follow(url, onOutput, onDone) {
  let source = null;
  let isDone = false;
  const update = () => {
    source?.close();
    if (document.hidden || isDone) return;
    source = new EventSource(url);
    source.addEventListener("output", onOutput());
    // A browser connects again by itself, except after an HTTP error.
    source.addEventListener("error", () => source.readyState === EventSource.CLOSED && setTimeout(update, POLL_MS));
    source.addEventListener("done", () => {
      isDone = true;
      source.close();
      onDone();
    });
  };
  document.addEventListener("visibilitychange", update);
  update();
}

// Empties the log, and returns the listener that fills it.
function logWriter(log) {
  let lastStep = null;
  let length = 0;
  log.replaceChildren();
  const visible = (text) => text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);
  return (event) => {
    const { kind, subject, text } = JSON.parse(event.data);
    const wasAtTheEnd = log.scrollTop + log.clientHeight >= log.scrollHeight - 8;
    const step = `${kind} ${subject}`;
    const heading = Object.assign(document.createElement("b"), { textContent: step });
    const shown = visible(text.slice(-MAX_LOG_CHARACTERS));
    log.append(...(step === lastStep ? [] : [heading]), shown);
    length += shown.length;
    lastStep = step;
    while (length > MAX_LOG_CHARACTERS && log.childNodes.length > 2) {
      length -= log.firstChild.nodeValue?.length ?? 0;
      log.firstChild.remove();
    }
    if (wasAtTheEnd) log.scrollTop = log.scrollHeight;
  };
}

const log = document.getElementById("log");
if (log) {
  const ended = () => {
    log.classList.add("ended");
    refreshNext();
  };
  follow(log.dataset.events, () => logWriter(log), ended);
}
poll();

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.previousElementSibling.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, select")) {
    event.preventDefault();
    search.select();
    search.focus();
  }
});
