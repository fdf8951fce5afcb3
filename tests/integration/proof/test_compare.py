"""`ceelo compare`, and what a consistency proof does and does not show."""

import json

import pytest

from ceelo_es.tlog import consistency, merkle
from ceelo_es.tlog.consistency import Proof
from tests.support.forks import copy_of, key_of, play_out, saved
from tests.support.stub_server import HUGE, MALFORMED, passing_to
from tests.support.tampering import CHEAT, log_of, signed_bundle, subtree
from tests.support.tools import ceelo

LEAVES = [bytes([n]) for n in range(36)]


def checkpoint(leaves):
    return CHEAT.sign(len(leaves), subtree(leaves, (0, len(leaves))))


def prover_of(leaves):
    def prove(old, size):
        if size > len(leaves):
            return None
        return Proof(old, size, [subtree(leaves, it) for it in merkle.consistency_path(old, size)])

    return prove


@pytest.mark.parametrize("size", range(1, 35))
def test_a_true_proof_shows_the_root_at_every_smaller_size(size):
    larger = checkpoint(LEAVES[:size])
    for old in range(1, size + 1):
        honest, forked = checkpoint(LEAVES[:old]), checkpoint([*LEAVES[: old - 1], b"other"])
        assert consistency.prove_root(prover_of(LEAVES), honest, larger).root == honest.root
        # No consistency proof of any two sizes holds the hash of the first leaf.
        shown = consistency.prove_root(prover_of(LEAVES), forked, larger).root
        assert shown == (None if old == 1 < size else honest.root)


@pytest.mark.parametrize("size", [7, 8, 9, 21, 33])
def test_no_false_proof_shows_anything(size):
    larger = checkpoint(LEAVES[:size])
    for old in range(1, size):
        smaller, true = checkpoint(LEAVES[:old]), prover_of(LEAVES)(old, size).hashes
        false = [[*true[:n], bytes(32), *true[n + 1 :]] for n in range(len(true))]
        false += [true[1:], [*true, true[0]]]
        if len(true) > 1:  # the same bytes, cut in another place
            false.append([true[0] + true[1][:1], true[1][1:], *true[2:]])
        for hashes in false:
            assert consistency.root_from_proof(Proof(old, size, hashes), smaller, larger) is None
        for other in range(size + 2):  # a true proof of other sizes cannot frame the log
            shown = consistency.root_from_proof(prover_of(LEAVES)(other, size + 1), smaller, larger)
            assert shown in (None, smaller.root)


class Fork:
    """One match of street, begun on one store and played out on two."""

    def __init__(self, lite, open_api, folder):
        self.users, self.auditor, self.folder = lite.players(2), lite.auditor, folder
        self.match = lite.start(self.users, "street", buy_in=500, rounds=3)
        self.key, self.number = key_of(lite), 0
        self.before = {kind: self.file(lite, kind) for kind in KINDS}
        self.one, self.other = lite, open_api(copy_of(lite))
        play_out(self.one, self.match, self.users, 10)
        play_out(self.other, self.match, self.users, 100)

    def file(self, api, kind, match=None):
        self.number += 1
        path = KINDS[kind].format((match or self.match)["id"])
        return saved(api, path, self.folder / f"{kind}-{self.number}", self.auditor)

    def compare(self, a, b, *flags):
        """In either order."""
        first, second = (
            ceelo("compare", *it, "--key", self.key, *flags) for it in ((a, b), (b, a))
        )
        assert first.status == second.status
        return first


KINDS = {
    "checkpoint": "/v1/log/checkpoint",
    "bundle": "/v1/matches/{}/bundle",
    "export": "/v1/audit/log",
}


@pytest.fixture
def fork(lite, open_api, tmp_path):
    return Fork(lite, open_api, tmp_path)


def test_one_history_is_never_called_two(fork, stub_server):
    url = stub_server(passing_to(fork.one)).url
    now = {kind: fork.file(fork.one, kind) for kind in KINDS}
    for kind, later in now.items():
        for other in KINDS:
            assert fork.compare(now[other], later).status == 0
            assert fork.compare(fork.before[other], later, "--url", url).status == 0
            ran = fork.compare(fork.before[other], later)
            assert (ran.status, "Use --url" in ran.err) == (
                (0, False) if kind == "export" else (2, True)
            )


def test_two_tellings_of_a_match_need_no_server(fork):
    fork.other.players(30)
    for kind in ("bundle", "export"):
        for other in ("bundle", "export"):
            ran = fork.compare(fork.file(fork.one, kind), fork.file(fork.other, other))
            assert (ran.status, "has signed two histories" in ran.out) == (1, True)
            assert '"amount":10}' in ran.out
            assert '"amount":100}' in ran.out


def test_two_roots_at_one_size(lite, open_api, tmp_path):
    lite.register()
    files = []
    for api in (open_api(copy_of(lite)), lite):
        api.register()
        files.append(saved(api, KINDS["checkpoint"], tmp_path / str(len(files))))
    ran = ceelo("compare", *files, "--key", key_of(lite))
    assert (ran.status, "different root hashes for the same 4 events" in ran.out) == (1, True)


def test_a_proof_is_needed_for_two_sizes_and_can_be_kept(fork, stub_server, tmp_path):
    fork.other.players(30)
    files = fork.file(fork.one, "checkpoint"), fork.file(fork.other, "checkpoint")
    assert fork.compare(*files).status == 2
    assert fork.compare(files[0], fork.file(fork.other, "export")).status == 1
    server, proof = stub_server(passing_to(fork.other)), tmp_path / "kept-proof"
    ran = fork.compare(*files, "--url", server.url, "--save-proof", proof)
    assert (ran.status, f"proof is saved in {proof}" in ran.out) == (1, True)
    server.stop()
    assert fork.compare(*files, "--proof", proof).status == 1
    assert fork.compare(*files, "--url", server.url).status == 2


def test_a_proof_that_merely_fails_proves_nothing(fork, stub_server):
    fork.other.players(30)
    files = fork.file(fork.one, "checkpoint"), fork.file(fork.other, "checkpoint")
    url = stub_server(passing_to(fork.one)).url
    assert "too short to give a consistency proof" in fork.compare(*files, "--url", url).err
    fork.one.players(60)
    ran = fork.compare(*files, "--url", url)
    assert (ran.status, "proves nothing" in ran.err) == (2, True)
    for answer in (*HUGE.values(), *MALFORMED.values()):
        assert fork.compare(*files, "--url", stub_server(answer).url).status == 2


def test_bundles_of_other_matches_can_show_a_fork(fork):
    files = []
    for api in (fork.one, fork.other):
        api.players(len(files) + 1)
        files.append(fork.file(api, "bundle", api.create(fork.users[0])))
    assert "has signed two histories" in fork.compare(*files).out


def test_a_false_file_frames_nobody(fork, tmp_path):
    true, false = fork.file(fork.one, "bundle"), tmp_path / "false"
    edited = json.loads(true.read_text())
    edited["entries"][-1]["leaf"] = edited["entries"][-2]["leaf"]
    export = fork.file(fork.one, "export").read_text().splitlines(keepends=True)
    others = fork.file(fork.other, "export").read_text().splitlines(keepends=True)
    events = [it for it in log_of(fork.other.store) if it["stream"] == fork.match["id"]]
    for text in (json.dumps(edited), signed_bundle(events), "".join([export[0], *others[1:]])):
        false.write_text(text)
        for file in (true, fork.file(fork.one, "export")):
            ran = fork.compare(file, false)
            assert (
                ran.status,
                f"{false} fails its own checks, so it proves nothing" in ran.err,
            ) == (2, True)


def test_a_checkpoint_is_read_however_it_was_saved(fork, tmp_path):
    true, copy = fork.file(fork.one, "checkpoint"), tmp_path / "copy"
    text = true.read_text()
    for raw in (
        text.replace("\n", "\r\n").encode("utf-16"),
        f"\n{text.rstrip()}".encode("utf-8-sig"),
        text.replace("\n", " \n").encode() + b"\n\n",
    ):
        copy.write_bytes(raw)
        assert fork.compare(true, copy).status == 0
    for raw, cause in (
        (b"", "is empty"),
        (b"hello", "Not a checkpoint"),
        (b"[1]", "no `format` field"),
        (text.encode().decode("cp437").encode(), "changed the file's encoding"),
        (f"{text[:-13]}\n{text[-13:]}".encode(), "wrapped its lines"),
    ):
        copy.write_bytes(raw)
        ran = fork.compare(true, copy)
        assert (ran.status, cause in ran.err) == (2, True)
