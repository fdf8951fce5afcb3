// @ts-check
import { command, playerToken, random, read, whoPlays } from "../lib/client.js";
import { dice } from "../lib/dice.js";
import { byId, fill, h, muted, name } from "../lib/dom.js";
import { nameField, register, signIn } from "../lib/door.js";
import { field, form } from "../lib/forms.js";
import { page } from "../lib/frame.js";
import { hostingForm } from "../lib/hosting.js";
import { replayAddress, start } from "../lib/match.js";
import { awaitedGuests, isKeptFrom } from "../lib/moves.js";
import { pagedSheet, sheet } from "../lib/sheet.js";
import { showWallet } from "../lib/wallet.js";
import { cash, game, signed, terms } from "../lib/words.js";

const REFRESH_MILLISECONDS = 4000;

/** A player who has run dry can still play for score. */
const stakeFor = (balance) => (balance >= 100 ? 10 : 0);

async function playBot({ token, balance }, rules) {
  const cashTerms = rules === "street" ? { buy_in: Math.min(500, balance || 1), rounds: 10 } : { stake: stakeFor(balance) };
  const { match } = await command("/v1/matches", { rules, bots: 1, turn_seconds: 300, ...cashTerms }, { token });
  await start(match, token);
  location.assign(`/matches/${match.id}`);
}

async function playAnyone({ token, balance }) {
  const asked = { rules: "ny", stake: stakeFor(balance), seed: random() };
  const { match } = await command("/v1/quick-match", asked, { token });
  location.assign(`/matches/${match.id}`);
}

function codeForm(value) {
  const enter = ({ code }) => signIn(code).then(() => location.reload());
  return form([field("Sign-in link or code", "code", { value })], { "Sign in": enter }, { quiet: true });
}

function door(me, offered) {
  if (me) {
    return [
      form([], {
        "Play a bot": () => playBot(me, "ny"),
        "Play a bot, street rules": () => playBot(me, "street"),
        "Play a bot, for the pot": () => playBot(me, "pot"),
        "Play whoever comes": () => playAnyone(me),
      }),
      offered && [muted("This link is another player's. Keep your own, from your wallet, before you use it."), codeForm(offered)],
    ];
  }
  return [
    playerToken.get() && muted("The code kept in this browser no longer works."),
    form([nameField()], {
      "Play a bot": async (values) => playBot(await register(values.name), "ny"),
      "Just sit down": (values) => register(values.name).then(() => location.reload()),
    }),
    h("details", {}, h("summary", {}, "I have played before"), codeForm()),
  ];
}

function tableSheet(matches, me) {
  function link(match) {
    const seated = match.seats.some((seat) => seat.player === me?.id);
    if (match.ended) return h("a", { href: replayAddress(match.id) }, "Replay");
    const hasRoom = match.status === "open" && !isKeptFrom(match, me);
    return h("a", { href: `/matches/${match.id}` }, seated ? "Return" : hasRoom ? "Join" : "Watch");
  }
  return sheet({
    Table: (match) => [
      match.seats.map((seat, n) => [n > 0 && ", ", name(seat.name)]),
      match.status === "open" && awaitedGuests(match).includes(me?.id) && h("strong", {}, " · a seat is kept for you"),
      muted(`${game(match.rules)} · ${terms(match)}`),
    ],
    "#Go": link,
  }, matches);
}

function keepTablesFresh(me) {
  const own = me ? [{ guest: "me" }, ...["open", "playing"].map((status) => ({ status, player: me.id }))] : [];
  const queries = [...own, { status: "open", limit: 12 }, { status: "playing", limit: 8 }, { status: "finished", limit: 4 }];
  let drawn;
  async function refresh() {
    const pages = await Promise.all(queries.map((query) => read("/v1/matches", { token: me?.token, query })));
    const matches = [...new Map(pages.flatMap(({ items }) => items).map((match) => [match.id, match])).values()];
    // Drawing again would take the keyboard's focus, so only a change does it.
    const looks = String(matches.map((match) => [match.id, match.status, match.seats.length]));
    if (looks !== drawn) fill(byId("tables"), matches.length ? tableSheet(matches, me) : muted("No tables yet. Open the first."));
    drawn = looks;
  }
  setInterval(() => document.hidden || refresh().catch(() => {}), REFRESH_MILLISECONDS);
  return refresh();
}

async function showScoreboard() {
  const columns = {
    Rank: (row) => row.rank,
    Player: (row) => name(row.name),
    "#Wins": (row) => cash(row.wins),
    "#Score": (row) => cash(row.score),
    "#Net": (row) => signed(row.net),
  };
  const none = "Nobody yet. Matches with bots do not count.";
  fill(byId("scoreboard"), await pagedSheet("/v1/scoreboard", { query: { limit: 8 } }, columns, none));
}

async function showClaims({ token }) {
  const { items } = await read("/v1/disputes", { token });
  byId("claims").hidden = !items.length;
  byId("claims").append(sheet({
    Round: (it) => h("a", { href: replayAddress(it.match, { round: it.round }) }, `Round ${it.round}`),
    Status: (it) => it.status,
    Ruling: (it) => it.note && [name(it.note), it.compensation > 0 && ` (${cash(it.compensation)} CC paid)`],
  }, items));
}

addEventListener("hashchange", () => location.hash.startsWith("#code=") && location.reload());

page(async () => {
  fill(byId("bowl"), dice([4, 5, 6], true));
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code) history.replaceState(null, "", "/");
  let me = await whoPlays();
  let trouble = null;
  if (code && !me) {
    await signIn(code).catch((error) => (trouble = h("p", { class: "refusal" }, error.message)));
    me = await whoPlays();
  }
  fill(byId("door"), h("div", { class: "stack" }, trouble, door(me, code === me?.token ? null : code)));
  if (me) byId("hosting").append(hostingForm(me));
  byId("hosting").hidden = !me;
  // Playing needs no projection, so it goes on while they are being rebuilt.
  await Promise.all([keepTablesFresh(me), showScoreboard(), me && showWallet(byId("wallet"), me), me && showClaims(me)])
    .catch((error) => byId("door").append(h("p", { class: "refusal" }, error.message)));
});
