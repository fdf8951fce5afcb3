"""A real server erases a deleted player with no help, from its files and its log."""

from tests.support.erasure import WORD, containing, files_of, write_everywhere
from tests.support.tools import ceelo, eventually


def test_the_server_erases_a_player_once_the_dispute_is_ruled_on(serve, location, request):
    server = serve(location)
    ada, ben, _ = write_everywhere(server)
    dispute = server.post("/v1/disputes", ben, {"about": ada.id, "reason": "Abuse"}).ok()
    server.get(f"/v1/players?name={WORD}%20two").ok()
    assert not server.delete(ada).ok()["erased"]
    assert containing(files_of(server, request), WORD)

    ruling = {"decision": "rejected", "note": "No."}
    server.post(f"/v1/disputes/{dispute['id']}/ruling", server.operator, ruling).ok()
    eventually(lambda: not containing(files_of(server, request), WORD))
    assert ceelo("audit", at=location).status == 0
    server.stop()
    assert ada.id in server.log.read_text()
    assert WORD not in server.log.read_text()
