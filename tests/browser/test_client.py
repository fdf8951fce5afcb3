"""The JavaScript client in a browser, loaded from the server with no build step."""

from tests.browser.interactions import in_both_browsers

START = """async () => {
  const { Client } = await import("/static/client/src/index.js");
  const server = new Client(location.origin);
  const [ada, ben] = [await server.register("Ada"), await server.register("Ben")];
  const opened = await ada.create("pot", { stake: 5, rounds: 2, sealed: true, turn_seconds: 600 });
  await ada.start(await ben.join(opened));
  return [ada.token, ben.token];
}"""
PLAY = """async (tokens) => {
  const { Client, moverOf } = await import("/static/client/src/index.js");
  const players = tokens.map((token) => new Client(location.origin, { token }));
  for await (const page of await players[0].feed({ after: -1, socket: true })) {
    for (const match of Object.values(page.matches)) {
      if (match.ended) return players[0].checkDice(match);
      const mover = players.find(({ id }) => id === moverOf(match).player);
      if (match.version === (await mover.match(match)).version) await mover.move(match);
    }
  }
}"""


@in_both_browsers
def test_it_follows_the_socket_and_finds_its_secrets_after_a_reload(site, visit):
    page = visit("/rules")
    tokens = page.evaluate(START)
    page.reload()
    checked = page.evaluate(PLAY, tokens)
    (match,) = site.all("/v1/matches")
    types = [it["type"] for it in site.all(f"/v1/matches/{match['id']}/events")]
    assert checked == {"checked": types.count("DiceRolled"), "waiting": 0}
    assert types.count("LinkRevealed") == 4


def test_over_plain_http_it_plays_and_says_why_it_cannot_check_the_dice(visit):
    program = """async () => {
      const { Client } = await import("/static/client/src/index.js");
      const ada = await new Client(location.origin).register("Ada");
      let match = await ada.start(await ada.create("ny", { bots: 1 }));
      while (match.turn) match = await ada.move(match);
      return ada.checkDice(match).catch(String);
    }"""
    said = visit("/rules", host="dice.test").evaluate(program)
    assert said.startswith("Unusable: The browser withholds its cryptography")
