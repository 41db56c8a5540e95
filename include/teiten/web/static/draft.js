// A new shop: drafting it, trying the edited draft again, and keeping both.
(() => {
  const [wish, form, progress, read, replaced] = ["wish", "work", "progress", "read", "replaced"].map((id) => document.getElementById(id));
  const { name, text } = form.elements;
  const { address, examples, render } = wish.elements;
  let earlier, asking;

  const state = () => ({ address: address.value, examples: examples.value, render: render.checked, name: name.value, text: text.value, read: read.innerHTML });
  const keep = () => keptEdit(form, form.dataset.at, state());
  const editor = editorIn(form, { edited: keep });

  function show(draft) {
    [address.value, examples.value, render.checked, name.value, read.innerHTML] = [draft.address, draft.examples, draft.render, draft.name, draft.read];
    form.hidden = !draft.text;
    if (draft.text) editor.fill(draft.text);
    else (text.value = ""), keep();
  }

  // Resolves to the last event; or to null, once `progress` says what went wrong.
  async function follow(path, from) {
    asking?.abort();
    const { signal } = (asking = new AbortController());
    const say = (textContent) => progress.replaceChildren(teiten.element("p", { className: "notice working", textContent }));
    say("Asking the shop…");
    const reply = await teiten.request(`${form.dataset.at}/${path}`, progress, { method: "POST", body: new URLSearchParams(new FormData(from)), signal });
    if (!reply) return null;
    const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "", pages = 0, last = { trouble: "The server broke off. Try again." };
    for (let piece; !(piece = await reader.read().catch(() => ({ done: true }))).done; ) {
      const parts = (rest + piece.value).split("\n\n");
      rest = parts.pop();
      for (const event of parts.filter((part) => part.startsWith("data:")).map((part) => JSON.parse(part.slice(5)))) {
        if (event.asking) say(`Reading page ${++pages}: ${event.asking}`);
        else last = event;
      }
    }
    if (signal.aborted) return null;
    if (last.trouble) teiten.showTrouble(progress, last.trouble);
    else progress.replaceChildren();
    return last.trouble ? null : last;
  }

  wish.addEventListener("input", keep);
  wish.addEventListener("submit", async (event) => {
    event.preventDefault();
    const made = await follow("draft", wish);
    if (!made) return;
    earlier = state();
    replaced.hidden = !earlier.text || earlier.text === made.text;
    show({ ...earlier, ...made });
  });
  form.addEventListener("click", async ({ target }) => {
    if (target.matches("[data-try]")) {
      const tried = await follow("try", form);
      if (tried) (read.innerHTML = tried.read), keep();
      (tried ? read : progress).scrollIntoView({ block: "nearest" });
    } else if (target.matches("[data-discard]")) {
      show({ ...state(), name: "", text: "", read: "" });
      address.focus();
    } else if (replaced.contains(target) && target.matches("button")) {
      const present = state();
      show(earlier);
      earlier = present;
    }
  });
  const kept = keptEdit(form, form.dataset.at);
  if (kept) show(kept);
})();
