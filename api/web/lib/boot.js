// Reloads the page when one of its scripts or styles did not arrive. This script is not a module, since a
// module whose import fails never runs.

(() => {
  const MAX_TRIES = 5;
  let failed = false;
  addEventListener("error", ({ target }) => {
    if (failed || !(target instanceof HTMLScriptElement || (target instanceof HTMLLinkElement && target.rel === "stylesheet"))) return;
    failed = true;
    const tries = (history.state?.tries ?? 0) + 1;
    const next = tries <= MAX_TRIES ? "Trying again…" : "Reload it to try again.";
    const line = Object.assign(document.createElement("p"), { className: "notice warning", textContent: `Part of this page did not arrive. ${next}` });
    if (document.body) document.body.prepend(line);
    history.replaceState({ tries }, "");
    if (tries <= MAX_TRIES) setTimeout(() => location.reload(), 1000 * tries);
  }, true);
  addEventListener("load", () => failed || (history.state?.tries && history.replaceState(null, "")));
})();
