// Filters, ticked rows, keys, evidence and refreshing, on the board and on a site's page.
(() => {
  const REFRESH_MS = 4000;
  const ticks = [...document.querySelectorAll("[data-tick]")];
  const ticked = () => ticks.filter((tick) => tick.checked);

  // After an action that some sites refused, those stay ticked.
  if (teiten.query.has("said")) {
    const named = new Set((teiten.query.get("refused") ?? "").split(/[^\w.-]+|\.(?!\w)/));
    ticks.forEach((tick) => (tick.checked &&= named.has(tick.value)));
  }

  for (const form of document.querySelectorAll("[data-filters]")) {
    const day = form.elements.day;
    // A date that is being typed changes with every digit, so it waits for Enter.
    let typed = false;
    day.addEventListener("keydown", () => (typed = true));
    day.addEventListener("pointerdown", () => (typed = false));
    form.addEventListener("change", ({ target }) => {
      if (target.type === "checkbox" || (target === day && !typed)) form.requestSubmit();
    });
    form.addEventListener("formdata", ({ formData }) => {
      if ("latest" in day.dataset && day.value === day.defaultValue) formData.delete("day");
    });
  }

  const bulk = document.querySelector("[data-bulk]");
  if (bulk) {
    const all = document.querySelector("[data-all]");
    const show = () => {
      const number = ticked().length;
      bulk.hidden = !number;
      bulk.querySelector("strong").textContent = `${number} ticked`;
      all.checked = number === ticks.length;
      all.indeterminate = number > 0 && !all.checked;
    };
    all.addEventListener("change", () => ticks.forEach((tick) => (tick.checked = all.checked)));
    all.closest("table").addEventListener("change", show);
    addEventListener("pageshow", show);
    show();
    for (const form of bulk.querySelectorAll("form")) {
      form.addEventListener("formdata", ({ formData }) => ticked().forEach((tick) => formData.append("site", tick.value)));
    }
  }

  const rows = [...document.querySelectorAll(".board tbody tr")];
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=checkbox])")) return;
    const row = event.target.closest("tr");
    const step = (by) => rows[rows.indexOf(row) + by]?.querySelector(".name").focus();
    const act = {
      j: () => step(1),
      k: () => step(-1),
      x: () => row?.querySelector("[data-tick]")?.click(),
      a: () => bulk?.querySelector("input:not([type=hidden])").focus(),
      "/": () => document.querySelector("[type=search]").focus(),
    }[event.key];
    if (!act || !rows.length) return;
    event.preventDefault();
    act();
  });

  document.querySelectorAll("[data-evidence]").forEach(async (place) => {
    const reply = await teiten.request(place.dataset.evidence, place);
    if (reply) place.innerHTML = await reply.text();
    for (const frame of place.querySelectorAll("iframe")) {
      frame.addEventListener("load", () => {
        const find = (selector) => Document.prototype.querySelector.call(frame.contentDocument, selector);
        const mark = find("[data-teiten-mark=other]") ?? find("[data-teiten-mark]");
        if (mark) frame.contentWindow.scrollTo(0, mark.getBoundingClientRect().top - frame.clientHeight / 3);
      });
    }
  });

  if (document.querySelector("[data-refresh]")) {
    const typing = () => document.activeElement.matches("input:not([type=checkbox])") && Date.now() - typedAt < 3 * REFRESH_MS;
    let typedAt = 0, leftAt = 0;
    addEventListener("input", () => (typedAt = Date.now()));
    // A refresh would cancel a slow answer that is on its way.
    addEventListener("beforeunload", () => (leftAt = Date.now()));
    setInterval(() => document.hidden || typing() || Date.now() - leftAt < 60000 || teiten.refresh(), REFRESH_MS);
  }
})();
