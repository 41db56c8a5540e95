// Deciding on matches from the keyboard.
(() => {
  const pairs = [...document.querySelectorAll("[data-pair]")];
  const focus = (at) => pairs[Math.max(0, Math.min(at, pairs.length - 1))]?.focus();
  const at = Number(new URL(location).searchParams.get("at")) || 0;
  focus(at);
  const last = document.querySelector("[data-last]");
  if (last) last.querySelector("[name=at]").value = at;

  // A second key press would decide the same pair again while the first is on its way.
  let sent = false;
  addEventListener("submit", () => (sent = true));
  addEventListener("pageshow", () => (sent = false));
  addEventListener("keydown", (event) => {
    if (sent || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select")) return;
    const pair = document.activeElement.closest("[data-pair]");
    const step = { j: 1, k: -1 }[event.key];
    if (step) return focus(pairs.indexOf(pair) + step);
    if (!/^[ynu]$/.test(event.key) || event.repeat) return;
    const button = `[data-key=${event.key}]`;
    (pair?.querySelector(button) ?? last?.querySelector(button))?.click();
  });
})();
