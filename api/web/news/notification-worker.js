// The service worker that shows notifications, and opens their page on a click. It handles no requests.

// The pages' type checker has no types for a worker.
const worker = /** @type {any} */ (self);
const SITE = new URL("../..", location.href).href;

/** @returns {Promise<Row[]>} */
async function openTabs() {
  const all = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  return all.filter((/** @type {Row} */ tab) => tab.url.startsWith(SITE));
}

/** @param {{show: Row[], close: string[]}} changes */
async function update({ show, close }) {
  for (const notification of await worker.registration.getNotifications()) {
    if (close.includes(notification.tag)) notification.close();
  }
  // Every page shows the news, so a player who is looking at any of them needs no notification.
  if ((await openTabs()).some((tab) => tab.focused)) return;
  for (const { title, tag, body, href } of show) await worker.registration.showNotification(title, { tag, body, data: href });
}

/** @param {Notification} notification */
async function open(notification) {
  notification.close();
  const url = new URL(notification.data, SITE);
  const tab = (await openTabs()).find((it) => new URL(it.url).pathname === url.pathname);
  await (tab ? tab.focus() : worker.clients.openWindow(url.href));
}

worker.addEventListener("message", (/** @type {Row} */ event) => event.waitUntil(update(event.data)));
worker.addEventListener("notificationclick", (/** @type {Row} */ event) => event.waitUntil(open(event.notification)));
