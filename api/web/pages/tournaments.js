import { byId } from "../lib/dom.js";
import { page, showVisitor } from "../lib/frame.js";
import { loadGames } from "../lib/games.js";
import { showTournaments } from "../lobby/lists.js";
import { tournamentForm } from "../lobby/tournament-form.js";

page(async () => {
  const [me] = await Promise.all([showVisitor(), loadGames()]);
  if (me) byId("organising").append(tournamentForm(me));
  showTournaments(byId("cups"), me, { queries: [{ status: "open" }, { status: "playing" }], first: 10, none: "None just now." });
  showTournaments(byId("ended-cups"), me, { queries: [{ status: "finished" }, { status: "cancelled" }], first: 5, none: "None yet." });
});
