// The timeline on a player's page. Its filters are in the page's address.

import { STAFF } from "../evidence/part.js";
import { KINDS, timelineColumns } from "../evidence/timeline.js";
import { oneOf, period } from "./filters.js";
import { pagedTable } from "./paged-table.js";

/** @param {string} player @returns {import("./query-view.js").QueryView} */
export function timelineOf(player) {
  const path = `/v1/audit/players/${player}/timeline`;
  return {
    about: "All that happened to this account, and who did it. Newest first.",
    exported: { path, formats: ["csv"] },
    filters: () => [oneOf("Kind", "kind", Object.keys(KINDS), (kind) => KINDS[kind]), ...period()],
    // Later pages need no size, because they are older than the first.
    answer: (reading) => pagedTable(path, reading, { columns: timelineColumns(STAFF), pageQuery: { order: "newest", size: null } }),
  };
}
