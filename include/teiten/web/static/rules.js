// A site's rules beside an archived page: keeping the edit, picking rules, and asking before a save.
(() => {
  const form = document.getElementById("work");
  const byId = (id) => document.getElementById(id);
  const [offers, effects, restored, field, fieldName, find] = ["offers", "effects", "restored", "field", "field-name", "find"].map(byId);
  const { text, url, day, base } = form.elements;
  const frame = form.querySelector("iframe");
  const saved = text.value;
  const lines = (written) => written.replaceAll("\r\n", "\n");
  let clicked, wanted = teiten.query.get("field") || teiten.stored("sessionStorage", `field ${location.pathname}`);

  const editor = editorIn(form, {
    edited() {
      const isEdited = text.value !== lines(base.value);
      keptEdit(form, form.dataset.at, isEdited ? { text: text.value, base: base.value } : null);
      restored.hidden = !isEdited;
      editor.cancel(effects);
      effects.replaceChildren();
    },
    previewed(isCurrent) {
      listFields();
      const merged = form.querySelector("[data-merged]");
      if (!merged || !isCurrent) return;
      byId("merged").hidden = false;
      take(JSON.parse(merged.dataset.merged));
    },
  });

  function take(edit) {
    base.value = edit.base;
    return editor.type(edit.text);
  }

  async function rewrite(path, place, more) {
    const before = text.value;
    const answer = await editor.ask(path, place, more);
    if (answer !== null && text.value === before) await take(JSON.parse(answer));
    return answer !== null;
  }

  async function showEffects(saving) {
    await editor.preview(); // it brings in what others have saved
    effects.replaceChildren(teiten.element("p", { className: "notice", textContent: "Trying it on other days…" }));
    const fragment = await editor.ask("effects", effects);
    if (fragment === null) return;
    effects.innerHTML = fragment;
    if (saving && !effects.querySelector("[data-ask]")) form.requestSubmit(form.elements.agreed);
    else effects.querySelector("section").focus();
  }

  const aim = () => ({ field: field.value || fieldName.value.trim() });

  function listFields() {
    const known = byId("known");
    if (!field || !known) return;
    const names = [...known.options].map((option) => option.value);
    const isFirst = field.length === 1;
    field.replaceChildren(...names.map((name) => new Option(name, name)), new Option("a new field", ""));
    if (isFirst && !names.includes(wanted)) wanted = known.dataset.toPick || names[0];
    field.value = names.includes(wanted) ? wanted : "";
    fieldName.parentElement.hidden = field.value !== "";
  }

  async function offer() {
    if (!clicked) return;
    const fragment = await editor.ask("offers", offers, { ...aim(), element: clicked.dataset.teiten });
    if (fragment === null) return;
    offers.innerHTML = fragment;
    offers.hidden = false;
  }

  function choose(element) {
    clicked?.removeAttribute("data-teiten-chosen");
    clicked = element;
    clicked?.setAttribute("data-teiten-chosen", "");
    editor.cancel(offers);
    offers.hidden = true;
    offer();
  }

  async function put(rule) {
    wanted = aim().field;
    if (!(await rewrite("put", offers, { ...aim(), rule }))) return;
    choose(null);
    fieldName.value = "";
  }

  // The way to pick without a mouse: the next of the smallest elements that hold the words.
  function chooseByText() {
    const fold = (words) => words.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
    const holds = (one) => fold(one.dataset.label || one.textContent).includes(fold(find.value.trim()));
    const all = [...Document.prototype.querySelectorAll.call(frame.contentDocument, "body [data-teiten]:not(style)")];
    const found = all.filter((one) => holds(one) && ![...one.children].some(holds));
    const next = found[(found.indexOf(clicked) + 1) % found.length];
    choose(next);
    if (next) frame.contentWindow.scrollBy(0, next.getBoundingClientRect().top - frame.clientHeight / 4);
    else teiten.showTrouble(offers, "The page does not hold those words.");
  }

  const view = () => new URLSearchParams({ day: day.value, ...(url ? { url: url.value } : {}) });

  function show(page) {
    if (![...url.options].some((option) => option.value === page)) url.add(new Option(page, page));
    url.value = page;
    choose(null);
    history.replaceState(null, "", `?${view()}`);
    frameElement?.dispatchEvent(new Event("load")); // at which Airflow takes the frame's address into its own
    frame.contentWindow.location.replace(new URL(`${form.dataset.frame}?${view()}&plain=${!byId("styled").checked}`, location));
    editor.preview();
  }

  const watched = new WeakSet();
  function watchPage() {
    const page = frame.contentDocument;
    if (!page?.documentElement || watched.has(page)) return;
    watched.add(page);
    const sheet = new frame.contentWindow.CSSStyleSheet();
    sheet.replaceSync(`* { cursor: crosshair !important; pointer-events: auto !important; }
      *::before, *::after { pointer-events: none !important; }
      body :hover:not(:has(:hover)) { outline: 2px dashed #1a5fd0 !important; }
      [data-teiten-chosen] { outline: 2px solid #1a5fd0 !important; background: #1a5fd022 !important; }`);
    page.adoptedStyleSheets = [sheet];
    // A crawled element can shadow the document's own methods by its name.
    EventTarget.prototype.addEventListener.call(page, "click", (event) => {
      event.preventDefault();
      choose(Element.prototype.closest.call(event.target, "[data-teiten]"));
    }, true);
  }

  form.addEventListener("change", ({ target }) => {
    if (target === url || target.id === "styled") show(url.value);
    if (target === day) location.assign(`?${view()}`);
    if (target === field) {
      teiten.stored("sessionStorage", `field ${location.pathname}`, (wanted = field.value));
      fieldName.parentElement.hidden = field.value !== "";
    }
    if (target === field || target === fieldName || target.name === "type") offer();
  });
  form.addEventListener("click", ({ target: { dataset } }) => {
    if (dataset.page) show(dataset.page);
    if ("close" in dataset) choose(null);
    if (dataset.rule) put(dataset.rule);
    if (dataset.check) showEffects(dataset.check === "save");
    if ("limit" in dataset) rewrite("limit", byId("limits-refused")).then((done) => done && showEffects(false));
    if ("goBack" in dataset) effects.replaceChildren(), text.focus();
  });
  find?.addEventListener("keydown", ({ key }) => key === "Enter" && find.value.trim() && chooseByText());
  restored.querySelector("button").addEventListener("click", () => editor.type(base.value));

  if (teiten.query.has("saved")) keptEdit(form, teiten.query.get("saved") === "new" ? `${teiten.root}new` : form.dataset.at, null);
  listFields();
  const edit = keptEdit(form, form.dataset.at);
  if (edit && edit.text !== saved) {
    base.value = edit.base;
    editor.fill(edit.text);
  }
  frame?.addEventListener("load", watchPage);
  if (frame) watchPage();
})();
