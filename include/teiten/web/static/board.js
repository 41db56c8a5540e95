// Filters, ticked rows and refreshing, on the board and on a site's page.
(() => {
  const REFRESH_MS = 4000;
  const ticks = [...document.querySelectorAll("[data-tick]")];
  const ticked = () => ticks.filter((tick) => tick.checked);

  // What was said about the last action would be stale after a refresh.
  const address = new URL(location);
  address.searchParams.delete("said");
  history.replaceState(null, "", address);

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
    for (const form of bulk.querySelectorAll("form")) {
      form.addEventListener("formdata", ({ formData }) => ticked().forEach((tick) => formData.append("site", tick.value)));
    }
  }

  if (document.querySelector("[data-refresh]")) {
    const fields = [...document.querySelectorAll("input:not([type=checkbox], [type=hidden])")];
    const typing = () => fields.some((field) => field === document.activeElement || field.value !== field.defaultValue);
    const busy = () => document.hidden || typing() || ticked().length || document.querySelector(".asking[open]");
    const timer = setInterval(() => busy() || location.reload(), REFRESH_MS);
    // A refresh would cancel a slow answer that is on its way.
    addEventListener("beforeunload", () => clearInterval(timer));
  }
})();
