// Keeps the page of a running job fresh. The server renders it, so no text is ever made into markup here.
async function refresh() {
  const live = document.querySelector("[data-live]");
  if (!live) return;
  const response = await fetch(location.href).catch(() => undefined);
  const next = response && new DOMParser().parseFromString(await response.text(), "text/html").querySelector("#job");
  if (!next) {
    live.prepend("The dashboard has stopped.");
    return;
  }
  const busy = live.contains(document.activeElement) && next.hasAttribute("data-live");
  if (!busy && next.outerHTML !== live.outerHTML) live.replaceWith(next);
  setTimeout(refresh, 400);
}

setTimeout(refresh, 200);
