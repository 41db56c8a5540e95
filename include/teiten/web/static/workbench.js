// The rule workbench. The server renders and escapes every fragment; this file only moves them into place.
(() => {
  // The clipboard API is blocked in Airflow's frame. If the old command is too, the diff stays selected.
  document.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-copy]")) return;
    getSelection().selectAllChildren(target.closest(".diff").querySelector("pre"));
    target.textContent = document.execCommand("copy") ? "Copied" : "Selected: press Ctrl+C";
  });

  const form = document.getElementById("work");
  if (!form) return;
  const [trial, offers, numbers, field, fieldName] = ["trial", "offers", "numbers", "field", "field-name"].map((id) => document.getElementById(id));
  const { text, url, day, began } = form.elements;
  const frame = form.querySelector("iframe");
  const latest = new Map();
  let timer, clicked;

  // Resolves to the answer's text; or to null, if it failed, which `place` then says, or a later request has begun.
  async function ask(path, place, more = {}) {
    const body = new URLSearchParams([...new FormData(form), ...Object.entries(more)]);
    latest.set(place, body);
    place.ariaBusy = "true";
    let ok = false, answer = "";
    try {
      const reply = await fetch(`${form.dataset.at}/${path}`, { method: "POST", body, redirect: "error" });
      [ok, answer] = [reply.ok, await reply.text()];
    } catch (error) {
      console.warn(error);
    }
    if (latest.get(place) !== body) return null;
    place.ariaBusy = "false";
    if (ok) return answer;
    const said = new DOMParser().parseFromString(answer, "text/html").querySelector("[role=alert] p");
    const textContent = said?.textContent ?? "The server did not answer. Your text is still here.";
    place.replaceChildren(Object.assign(document.createElement("div"), { className: "trouble lines", role: "alert", textContent }));
    place.hidden = false;
    return null;
  }

  async function preview() {
    clearTimeout(timer);
    const fragment = await ask("preview", trial);
    if (fragment === null) return;
    trial.innerHTML = fragment;
    listFields();
  }

  // Airflow's frame cannot ask before it is left, so an edit is kept for as long as the browser's tab is open.
  // `began` is kept with it, so that saving it still notices a change that someone else made meanwhile.
  const editKey = `teiten ${new URL(form.dataset.at, location).pathname}`;
  const isAsSaved = () => "asSaved" in form.dataset && text.value === text.defaultValue;
  function stored(use) {
    try {
      return use(sessionStorage);
    } catch (error) {
      console.warn(error);
    }
  }

  function keepEdit() {
    if (!began) return;
    const edit = JSON.stringify({ text: text.value, began: began.value });
    stored((storage) => (isAsSaved() ? storage.removeItem(editKey) : storage.setItem(editKey, edit)));
  }

  function restoreEdit() {
    const edit = isAsSaved() && stored((storage) => JSON.parse(storage.getItem(editKey)));
    if (!edit) return;
    if (edit.text === text.value) return keepEdit();
    const notice = document.getElementById("restored"), present = began.value;
    const fill = (...values) => {
      [text.value, began.value, notice.hidden] = values;
      keepEdit();
      numberLines();
      preview();
    };
    notice.querySelector("button").addEventListener("click", () => fill(text.defaultValue, present, true));
    fill(edit.text, edit.began, false);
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

  const aim = () => ({ field: field.value || fieldName.value.trim() });

  function listFields(chosen = field?.value || fieldName?.value.trim()) {
    const known = document.getElementById("known");
    if (!field || !known) return;
    const names = [...known.options].map((option) => option.value);
    const first = field.length === 1;
    field.replaceChildren(...names.map((name) => new Option(name, name)), new Option("a new field", ""));
    field.value = first ? known.dataset.failing || names[0] : names.includes(chosen) ? chosen : "";
    fieldName.parentElement.hidden = field.value !== "";
  }

  async function offer() {
    if (!clicked) return;
    const fragment = await ask("offers", offers, { ...aim(), element: clicked.dataset.teiten });
    if (fragment === null) return;
    offers.innerHTML = fragment;
    offers.hidden = false;
  }

  function choose(element) {
    clicked?.removeAttribute("data-teiten-chosen");
    clicked = element;
    clicked?.setAttribute("data-teiten-chosen", "");
    latest.delete(offers);
    offers.hidden = true;
    offer();
  }

  async function put(rule) {
    const before = text.value;
    const answer = await ask("put", offers, { ...aim(), rule });
    if (answer === null || text.value !== before) return;
    // As if typed, so that it can be undone.
    text.focus();
    text.select();
    const after = JSON.parse(answer).replaceAll("\r\n", "\n");
    if (!document.execCommand("insertText", false, after)) text.value = after;
    keepEdit();
    const old = before.split("\n");
    numberLines();
    goToLine(after.split("\n").findIndex((line, index) => line !== old[index]) + 1 || 1);
    choose(null);
    await preview();
    fieldName.value = "";
  }

  function show(page) {
    if (![...url.options].some((option) => option.value === page)) url.add(new Option(page, page));
    url.value = page;
    choose(null);
    frame.contentWindow.location.replace(new URL(`${form.dataset.frame}?${new URLSearchParams({ url: page, day: day.value })}`, location));
    preview();
  }

  const watched = new WeakSet();
  function watchPage() {
    const page = frame.contentDocument;
    if (!page?.documentElement || watched.has(page)) return;
    watched.add(page);
    const sheet = new frame.contentWindow.CSSStyleSheet();
    sheet.replaceSync(`* { cursor: crosshair !important; }
      body :hover:not(:has(:hover)) { outline: 2px dashed #1a5fd0 !important; }
      [data-teiten-chosen] { outline: 2px solid #1a5fd0 !important; background: #1a5fd022 !important; }`);
    page.adoptedStyleSheets = [sheet];
    // A crawled element can shadow the document's own methods by its name.
    EventTarget.prototype.addEventListener.call(page, "click", (event) => {
      event.preventDefault();
      choose(Element.prototype.closest.call(event.target, "[data-teiten]"));
    }, true);
  }

  form.addEventListener("input", ({ target }) => {
    if (target !== text && target.name !== "name") return;
    keepEdit();
    numberLines();
    clearTimeout(timer);
    timer = setTimeout(preview, 200);
  });
  form.addEventListener("change", ({ target }) => {
    if (target === url) show(url.value);
    if (target === day) form.requestSubmit(document.getElementById("change-day"));
    if (target === field) fieldName.parentElement.hidden = field.value !== "";
    if (target === field || target === fieldName || target.name === "type") offer();
  });
  form.addEventListener("click", ({ target: { dataset } }) => {
    if (dataset.line) goToLine(Number(dataset.line));
    if (dataset.page) show(dataset.page);
    if ("close" in dataset) choose(null);
    if (dataset.rule) put(dataset.rule);
  });
  text.addEventListener("scroll", () => (numbers.scrollTop = text.scrollTop));
  numberLines();
  listFields();
  restoreEdit();
  if (!trial.children.length) preview();
  frame?.addEventListener("load", watchPage);
  if (frame) watchPage();
})();
