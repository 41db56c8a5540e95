// What every page does: keeping its forms through a redirect, asking the server, and living in Airflow's frame.
const teiten = (() => {
  const root = new URL(document.documentElement.dataset.root, location).href;
  const host = window.parent.document;
  const query = new URLSearchParams(location.search);

  // A message belongs to the action that led here, and not to the address.
  const address = new URL(location);
  for (const name of ["said", "refused", "saved"]) address.searchParams.delete(name);
  history.replaceState(null, "", address);

  // `value` undefined reads, and null removes. A browser may refuse storage, or run out of it.
  function stored(where, key, value) {
    try {
      const storage = window[where];
      if (value === undefined) return JSON.parse(storage.getItem(`teiten ${key}`));
      if (value === null) storage.removeItem(`teiten ${key}`);
      else storage.setItem(`teiten ${key}`, JSON.stringify(value));
    } catch (error) {
      console.warn(error);
    }
    return null;
  }

  // Each control by a name that it still has once the page has come again. The editors keep their own.
  function controls() {
    const found = new Map();
    for (const one of document.querySelectorAll("input:not([type=hidden]), select, button, details, summary, a[href]")) {
      const where = [one.closest("[data-site]")?.dataset.site, one.form?.getAttribute("action")];
      let key = [...where, one.tagName, one.name || one.ariaLabel || one.textContent.slice(0, 30)].join("|");
      while (found.has(key)) key += "+";
      if (!one.closest("#work, #wish")) found.set(key, one);
    }
    return found;
  }

  function keepPage(refreshing) {
    const page = { path: location.pathname, refreshing, top: scrollY, values: {} };
    for (const [key, one] of controls()) {
      if (one === document.activeElement) page.focus = key;
      if (one.matches("details")) page.values[key] = { open: one.open };
      else if (one.type === "checkbox") page.values[key] = { checked: one.checked };
      else if (one.matches("input, select") && one.value !== one.defaultValue) page.values[key] = { value: one.value };
    }
    stored("sessionStorage", "page", page);
  }

  const kept = stored("sessionStorage", "page");
  stored("sessionStorage", "page", null);
  if (kept?.path === location.pathname && (kept.refreshing || query.has("refused"))) {
    const found = controls();
    for (const [key, one] of found) Object.assign(one, kept.values[key]);
    addEventListener("load", () => {
      found.get(kept.focus)?.focus({ preventScroll: true });
      scrollTo(0, kept.top);
    });
  }
  addEventListener("submit", ({ target }) => target.method === "post" && keepPage(false));

  function refresh() {
    keepPage(true);
    const again = new URL(location);
    if (document.querySelector(".refused")) again.searchParams.set("refused", query.get("refused"));
    location.replace(again);
  }

  // Airflow's frame may neither open a tab nor lead the window elsewhere, so the link is followed in the page around it.
  function followOutside(href, target) {
    const link = Object.assign(host.createElement("a"), { href, target, rel: "noreferrer", hidden: true });
    host.body.append(link);
    link.click();
    link.remove();
  }

  addEventListener("click", (event) => {
    const link = event.target.closest("a[data-outside], a[data-sign-in]");
    if (event.target.matches("[data-dismiss]")) event.target.parentElement.remove();
    for (const open of document.querySelectorAll(".asking[open]")) open.open = open.contains(event.target);
    if (!link) return;
    event.preventDefault();
    if ("outside" in link.dataset) followOutside(link.href, "_blank");
    else followOutside(`${link.href}?${new URLSearchParams({ next: host.location.href })}`, "_self");
  });

  addEventListener("keydown", ({ key, target }) => {
    const open = key === "Escape" && target.closest(".asking[open]");
    if (!open) return;
    open.open = false;
    open.querySelector("summary").focus();
  });

  // Airflow leaves the frame as it is when its side bar's link to these pages is clicked again.
  if (host !== document) {
    const toTheBoard = ({ target }) => /\/plugin\/teiten\/?$/.test(target.closest?.("a")?.pathname) && location.assign(root);
    if (host.activeElement?.pathname?.includes("/plugin/teiten")) focus(); // so that the keys work at once
    host.addEventListener("click", toTheBoard);
    addEventListener("pagehide", () => host.removeEventListener("click", toTheBoard));
  }

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function showTrouble(place, textContent, signIn = false) {
    const box = element("div", { className: "trouble lines", role: "alert", textContent });
    if (signIn) {
      const link = element("a", { href: `${root}../api/v2/auth/login`, textContent: "Sign in" });
      link.dataset.signIn = "";
      box.append(" ", link);
    }
    place.replaceChildren(box);
    place.hidden = false;
  }

  // Resolves to the reply; or to null, once `place` says why there is none.
  async function request(path, place, options = {}) {
    try {
      const reply = await fetch(path, { redirect: "error", ...options });
      if (reply.ok) return reply;
      const said = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("[role=alert] p");
      showTrouble(place, said?.textContent ?? "The server is not answering just now. Try again in a moment.", reply.status === 401);
    } catch (error) {
      if (error.name !== "AbortError") showTrouble(place, "The server cannot be reached. What you typed is still here.");
    }
    return null;
  }

  return { root, query, stored, refresh, request, showTrouble, element };
})();
