// The editor of a site file. The server renders and escapes every fragment; these scripts only move them into place.

// The clipboard API is blocked in Airflow's frame. If the old command is too, the diff stays selected.
document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  getSelection().selectAllChildren(target.closest(".diff").querySelector("pre"));
  target.textContent = document.execCommand("copy") ? "Copied" : "Selected: press Ctrl+C";
});

// `edited` is called whenever the text has changed, and `previewed` when the server has judged it.
function editorIn(form, { edited, previewed = () => {} }) {
  const { text } = form.elements;
  const [trial, numbers] = ["trial", "numbers"].map((id) => document.getElementById(id));
  const latest = new Map();
  let timer;

  const cancel = (place) => latest.get(place)?.abort();

  // Resolves to the answer's text; or to null, if it failed, which `place` then says, or a later request has begun.
  async function ask(path, place, more = {}) {
    cancel(place);
    const { signal } = latest.set(place, new AbortController()).get(place);
    const body = new URLSearchParams([...new FormData(form), ...Object.entries(more)]);
    place.ariaBusy = "true";
    const reply = await teiten.request(`${form.dataset.at}/${path}`, place, { method: "POST", body, signal });
    const answer = await reply?.text().catch(() => null);
    if (latest.get(place).signal === signal) place.ariaBusy = "false";
    return signal.aborted ? null : (answer ?? null);
  }

  async function preview() {
    clearTimeout(timer);
    const asked = text.value;
    const fragment = await ask("preview", trial);
    if (fragment === null) return;
    trial.innerHTML = fragment;
    previewed(asked === text.value);
  }

  function numberLines() {
    numbers.textContent = text.value.split("\n").map((_, index) => index + 1).join("\n");
    numbers.scrollTop = text.scrollTop;
  }

  function goToLine(number) {
    const lines = text.value.split("\n");
    const start = lines.slice(0, number - 1).reduce((length, line) => length + line.length + 1, 0);
    text.focus();
    text.setSelectionRange(start, start + (lines[number - 1] ?? "").length);
    text.scrollTop = (number - 4) * parseFloat(getComputedStyle(text).lineHeight);
  }

  // As if typed, so that it can be undone.
  function type(written) {
    const old = text.value.split("\n"), after = written.replaceAll("\r\n", "\n");
    text.focus();
    text.select();
    if (!document.execCommand("insertText", false, after)) text.value = after;
    numberLines();
    goToLine(after.split("\n").findIndex((line, index) => line !== old[index]) + 1 || 1);
    edited();
    return preview();
  }

  function fill(written) {
    text.value = written;
    numberLines();
    edited();
    return preview();
  }

  form.addEventListener("input", ({ target }) => {
    if (target !== text && target.name !== "name") return;
    numberLines();
    edited();
    clearTimeout(timer);
    timer = setTimeout(preview, 200);
  });
  form.addEventListener("click", ({ target: { dataset } }) => dataset.line && goToLine(Number(dataset.line)));
  text.addEventListener("scroll", () => (numbers.scrollTop = text.scrollTop));
  numberLines();
  return { ask, cancel, preview, type, fill };
}

// An edit stays in the browser until it is saved or discarded, since Airflow's frame cannot ask before it is left.
// Each tab has its own, and a new tab takes up the latest.
function keptEdit(form, path, value) {
  const key = `${form.dataset.user} ${new URL(path, location).pathname}`;
  return teiten.stored("sessionStorage", key, value) ?? teiten.stored("localStorage", key, value);
}
