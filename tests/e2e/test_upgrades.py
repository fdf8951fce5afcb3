"""The real server takes over a store that a released server was killed on."""

from tests.support.client import User
from tests.support.frozen import each_format, read_known, repeat_keyed_requests, thaw
from tests.support.tools import ceelo, eventually


@each_format()
def test_old_keys_do_not_pay_twice_and_the_clock_plays_on(serve, location, folder):
    known = read_known(folder / "served")
    server = serve(thaw(folder / "served", location))
    repeat_keyed_requests(server, known)
    transfers = server.all("/v1/audit/ledger?kind=transfer", User(*known["operator"]))
    assert [row["amount"] for row in transfers].count(7) == 1
    silent = known["silent"]
    eventually(lambda: server.state(silent)["version"] > silent["version"], 60)
    assert server.stop() == 0
    assert ceelo("audit", at=location).status == 0
