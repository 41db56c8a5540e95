// The rule workbench. The server renders and escapes every fragment; this file only moves them into place.
(() => {
  // The clipboard API is blocked in Airflow's frame. If the old command is too, the diff stays selected.
  document.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-copy]")) return;
    getSelection().selectAllChildren(target.closest(".diff").querySelector("pre"));
    target.textContent = document.execCommand("copy") ? "Copied" : "Selected: press Ctrl+C";
  });
})();
