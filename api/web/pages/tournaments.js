import { byId } from "../lib/dom.js";
import { loadGames } from "../lib/games.js";
import { page, showVisitor } from "../lib/page.js";
import { showTournaments } from "../lobby/lists.js";
import { tournamentForm } from "../lobby/tournament-form.js";

page(async () => {
  const [me] = await Promise.all([showVisitor(), loadGames()]);
  if (me) byId("organising").append(tournamentForm(me));
  showTournaments(byId("tournaments"), me, { queries: [{ status: "open" }, { status: "playing" }], first: 10, none: "None just now." });
  showTournaments(byId("ended-tournaments"), me, { queries: [{ status: "finished" }, { status: "cancelled" }], first: 5, none: "None yet." });
});
