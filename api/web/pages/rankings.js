import { byId } from "../lib/dom.js";
import { loadGames } from "../lib/games.js";
import { page, showVisitor } from "../lib/page.js";
import { showRecord } from "../lobby/record.js";
import { showScoreboard } from "../lobby/scoreboard.js";

page(async () => {
  const [me] = await Promise.all([showVisitor(), loadGames()]);
  showScoreboard(byId("scoreboard"));
  if (me) showRecord(byId("record"), me);
});
