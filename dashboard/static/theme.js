// Runs before the first paint, so that a dark page never flashes white.
document.documentElement.dataset.theme = localStorage.theme ?? "";

addEventListener("click", ({ target }) => {
  if (!target.closest("#theme")) return;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (localStorage.theme || system) === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = localStorage.theme = chosen === system ? "" : chosen;
});
