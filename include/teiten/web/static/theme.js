// Follows Airflow's theme, which is a class on the document around this frame; on its own, the system's.
(() => {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const host = window.parent === window ? null : window.parent.document.documentElement;
  const follow = () => document.documentElement.classList.toggle("dark", host ? host.classList.contains("dark") : system.matches);
  follow();
  system.addEventListener("change", follow);
  if (host) new MutationObserver(follow).observe(host, { attributeFilter: ["class"] });
})();
