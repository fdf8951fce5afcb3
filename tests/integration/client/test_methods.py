"""The client's side bets, top-up, sessions, disputes and log, for a player and a club's member."""

from datetime import UTC, date, datetime

import msgspec
import pytest

from api.schemas import account_replies, audit_replies, dispute_replies, replies
from ceelo_es import client as types
from ceelo_es.client import Client, Refused, Unreachable
from ceelo_es.errors import Unusable
from tests.support.stub_server import passing_to, reply


@pytest.fixture
def lite(signing_in):
    return signing_in[0]


@pytest.fixture
def connect(lite):
    opened = []

    def connect_(user=None, url=lite.url):
        opened.append(Client(url, user and user.token, patience=0))
        return opened[-1].member(user.id) if user and user.club else opened[-1]

    yield connect_
    for client in opened:
        client.close()


@pytest.fixture(params=["a player", pytest.param("a member", marks=pytest.mark.long)])
def ada(request, lite):
    return lite.register() if request.param == "a player" else lite.member(lite.staff("club", "C"))


def refused(code):
    return pytest.raises(Refused, check=lambda refusal: refusal.code == code)


@pytest.mark.parametrize(
    ("struct", "schema", "left_out"),
    [
        (types.Case, dispute_replies.Case, ()),
        (types.Evidence, dispute_replies.Evidence, ()),
        (types.Note, dispute_replies.Note, ()),
        (types.Identity, account_replies.Identity, ()),
        (types.LoggedEvent, audit_replies.LoggedEvent, ()),
        (types.Offer, replies.Offer, ()),
        (types.SideBet, replies.SideBet, ()),
        (types.StaffMember, replies.StaffListing, ()),
        (types.TopUp, replies.TopUp, ("from", "to", "memo")),
        (types.Reversal, replies.Reversal, ("from", "to")),
    ],
)
def test_a_result_has_the_fields_of_its_reply(struct, schema, left_out):
    own = {field.encode_name: field.required for field in msgspec.structs.fields(struct)}
    served = {name: it.required for name, it in schema().fields.items() if name not in left_out}
    assert own == served | ({"evidence": True} if struct is types.Case else {})


def test_side_bets_are_placed_and_listed(lite, connect, ada):
    users, bettor = lite.players(2), connect(ada)
    table = lite.start(users, private=True)
    invite = lite.get(f"/v1/matches/{table['id']}/invite", users[0]).ok()["invite"]
    match = bettor.match(table["id"], invite)
    offer = next(it for it in bettor.offers(match, 50, invite=invite) if it.on == "trips")
    assert (offer.odds, offer.payout) == ("17/1", 900)
    first = bettor.take_offer(match, offer, 50, invite=invite)
    second = bettor.side_bet(match, offer.seat, "point", 20)
    assert list(bettor.side_bets(status="open", limit=1)) == [first, second]
    with refused("odds_changed"):
        bettor.take_offer(match, msgspec.structs.replace(offer, odds="18/1"), 50)

    while table["round"] == match.round:
        table = lite.step(table, users)
    with refused("round_over"):
        bettor.side_bet(match, offer.seat, "point", 20)
    assert bettor.me().balance == 10_000 + sum(it.payout - it.amount for it in bettor.side_bets())


def test_a_sealed_match_has_no_side_bets_and_can_be_disputed(lite, connect, ada):
    users, client = [ada, lite.register()], connect(ada)
    table = lite.start(users, stake=5, sealed=True)
    match = client.match(table["id"])
    assert client.offers(match) == []
    with pytest.raises(Refused, match="sealed"):
        client.side_bet(match, 1, "point", 20)
    lite.finish(table, users)
    evidence = client.dispute(client.open_dispute("Rigged.", match=match, round=1)).evidence
    assert (evidence.verified, len(evidence.seals)) == (True, 2)


def test_the_top_up_is_taken_once(lite, connect, ada):
    client = connect(ada)
    client.pay(lite.register().id, 9_900)
    taken = client.top_up()
    assert (taken.amount, taken.balance) == (900, 1_000)
    with refused("limit_reached"):
        client.top_up()


def test_sessions_and_identities_are_added_and_ended(connect, ada, provider):
    client, anyone = connect(ada), connect()
    with pytest.raises(Refused, match="nonce"):
        client.link(provider.id_token("ada"), nonce="n")
    identity = client.link(provider.id_token("ada", nonce="n"), nonce="n")
    assert client.identities() == [identity]
    with pytest.raises(Refused, match="nonce"):
        anyone.sign_in(provider.id_token("ada"), nonce="n")
    phone = anyone.sign_in(provider.id_token("ada", nonce="n"), device="Phone", nonce="n")
    tablet = client.new_session("Tablet")
    assert {phone.me().id, tablet.me().id} == {ada.id}

    tablet.revoke(next(it for it in tablet.sessions() if it.current))
    assert [it.device for it in client.sessions()] == [None, "Phone"]
    client.unlink(identity)
    assert client.identities() == []
    client.link(provider.id_token("work"))
    renewed = client.replace_token(unlink=True)
    assert (len(renewed.sessions()), renewed.identities()) == (1, [])
    with pytest.raises(Refused, match="revoked"):
        phone.me()


def test_a_dispute_goes_from_its_claimant_to_a_ruling(lite, connect, ada):
    claimant, reviewer, ben = connect(ada), connect(lite.operator), lite.register()
    transfer = claimant.pay(ben.id, 500)
    opened = claimant.open_dispute("The wrong player.", transfer=transfer)
    claimant.add_note(opened, "I meant Bea.")

    assert list(reviewer.disputes(assignee="none")) == list(claimant.disputes())
    assert [it.id for it in reviewer.staff(role="operator")] == [reviewer.id]
    assert reviewer.assign(opened, reviewer.id).assignee_name == "Olu"
    assert reviewer.assign(opened.id, None).assignee is None
    assert reviewer.add_note(opened, "A second slip.", internal=True).notes[-1].internal
    assert reviewer.dispute(opened).evidence.transfer["amount"] == 500
    with refused("wrong_role"):
        claimant.rule(opened, "upheld", "I agree with me.")
    assert reviewer.rule(opened, "rejected", "No.").status == "rejected"
    assert reviewer.reopen(opened, "On second thought.").status == "open"
    assert reviewer.rule(opened, "upheld", "Sorry.", compensation=5).paid == 5
    with refused("already_compensated"):
        reviewer.reverse(transfer, "A slip")
    assert reviewer.reverse(transfer, "A slip", even_if_compensated=True).amount == 500

    kinds = [note.kind for note in claimant.dispute(opened).notes]
    assert (kinds, claimant.me().balance) == (["note", "ruling", "reopening", "ruling"], 10_005)
    with refused("not_found"):
        connect(ben).dispute(opened)


def test_every_subject_can_be_disputed_and_has_evidence(lite, connect):
    ada, ben, cy = lite.players(3)
    claimant, reviewer = connect(ada), connect(lite.operator)
    since, until = date(2020, 1, 1), datetime(2020, 2, 1, 12, tzinfo=UTC)
    claimant.open_dispute("r", match=lite.play([ada, ben])["id"])
    claimant.open_dispute("r", tournament=claimant.host("Cup"))
    accusal = claimant.open_dispute("r", about=ben.id, with_=cy.id, since=since, until=until)
    assert (accusal.with_, accusal.since.date(), accusal.until) == (cy.id, since, until)
    reviewer.open_dispute("r", claimant=ada.id)
    cases = [reviewer.dispute(it) for it in reviewer.disputes(player=ada.id, limit=3)]
    assert [it.subject for it in cases] == ["match", "tournament", "player", "self"]
    assert all(it.evidence.text for it in cases)


@pytest.mark.long
def test_each_command_is_repeated_with_its_key_after_a_lost_reply(
    lite, connect, ada, provider, stub_server
):
    def loses_replies(request):
        headers = {name: it for name, it in request.headers.items() if name != "Host"}
        lite.send("POST", request.path, headers, request.body).ok()
        reply(request, 502)

    proxy = stub_server(passing_to(lite))
    player, reviewer = connect(ada, proxy.url), connect(lite.operator, proxy.url)

    def twice(method, *arguments, **options):
        proxy.answer = loses_replies
        with pytest.raises(Unreachable) as lost:
            method(*arguments, **options)
        proxy.answer, head = passing_to(lite), lite.store.head()
        result = method(*arguments, **options, key=lost.value.key)
        assert lite.store.head() == head
        return result

    users = lite.players(2)
    match, transfer = player.match(lite.start(users)["id"]), player.pay(users[0].id, 9_900)
    twice(player.top_up)
    bets = [
        twice(player.side_bet, match, 0, "trips", 10),
        twice(player.take_offer, match, player.offers(match)[0], 10),
    ]
    assert list(player.side_bets()) == bets
    dispute = twice(player.open_dispute, "r", transfer=transfer)
    twice(player.add_note, dispute, "n")
    twice(reviewer.assign, dispute, reviewer.id)
    twice(reviewer.rule, dispute, "rejected", "n")
    twice(reviewer.reopen, dispute, "n")
    twice(reviewer.reverse, transfer, "m")
    id_token = provider.id_token("ada")
    identity = twice(player.link, id_token)
    assert twice(connect(None, proxy.url).sign_in, id_token).me().id == ada.id
    twice(player.unlink, identity)
    tablet = twice(player.new_session, "Tablet")
    twice(tablet.revoke, tablet.sessions()[-1])
    assert twice(player.replace_token).me().id == ada.id


def test_the_log_resumes_from_a_bookmark_with_any_staff_token(lite, connect, tmp_path):
    auditor, bookmark = connect(lite.auditor), tmp_path / "bookmark"

    def registered(pages):
        return [it.about_name for it in next(pages).items]

    lite.register("Ada")
    pages = auditor.follow_log(bookmark=bookmark, type="PlayerRegistered")
    assert registered(pages) == ["Ada"]
    ben = lite.register("Ben")
    assert registered(pages) == ["Ben"]
    lite.register("Cy")
    # The page with Ben was not handled to its end, so it comes again.
    pages = connect(lite.operator).follow_log(bookmark=bookmark, type="PlayerRegistered")
    assert registered(pages) == ["Ben", "Cy"]
    for other in (auditor.follow_log, connect(ben).feed):
        with pytest.raises(Unusable, match="another feed"):
            other(bookmark=bookmark)
    with refused("wrong_role"):
        connect(ben).follow_log()


def test_a_game_from_the_servers_list_can_be_played(lite, connect):
    client = connect(lite.register())
    pot = client.games()["pot"]
    assert {client.create(pot, stake=5).rules, client.quick_match(pot).rules} == {"pot"}


def test_a_method_that_needs_a_state_refuses_an_id(lite, connect):
    users = lite.players(2)
    id, client = lite.start(users)["id"], connect(users[0])
    for name, arguments in {
        "move": (),
        "decline": (),
        "side_bet": (1, "trips", 10),
        "take_offer": (client.offers(id)[0], 10),
    }.items():
        with pytest.raises(Unusable, match=f"`{name}` takes an object .* not its id"):
            getattr(client, name)(id, *arguments)


def test_a_url_that_ends_in_v1_gets_a_hint(lite, connect):
    with pytest.raises(Refused, match="without its final /v1"):
        connect(url=f"{lite.url}/v1/").games()
    with refused("not_found") as raised:
        connect().get("/v1/nothing")
    assert "final /v1" not in raised.value.detail


def test_a_list_from_another_kind_of_site_is_unusable(connect, stub_server):
    client = connect(url=stub_server(lambda request: reply(request, 200, b"<html>")).url)
    for read in (client.games, client.blocks, lambda: next(client.matches())):
        with pytest.raises(Unusable, match="reply is not a Page"):
            read()
