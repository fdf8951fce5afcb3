"""Policy files, and the cosignatures that they ask for."""

import codecs
import json

import pytest

from ceelo_es.errors import Damaged, Unusable
from ceelo_es.proof.verify import verify
from ceelo_es.tlog.notes import Signer
from ceelo_es.tlog.policy_file import read_policy, resolve_policy
from tests.support.forks import key_of, saved
from tests.support.tools import ceelo
from tests.support.witness import Witness, policy_text, vkey

LOG = Signer("log.example/a", bytes(32))
SIGNED = LOG.sign(5, bytes(32))
A, B, C, D = map(Witness, "abcd")
HEAD = f"log {LOG.verifier}\n{A.line}{B.line}{C.line}{D.line}"


@pytest.fixture
def read(tmp_path):
    def run(text):
        (tmp_path / "policy").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_policy(tmp_path / "policy")

    return run


def cosigned(*witnesses):
    return SIGNED.with_lines(it.cosign(SIGNED.body, 1_700_000_000) for it in witnesses)


@pytest.mark.parametrize(
    ("rule", "enough", "too_few"),
    [
        ("quorum none", [()], []),
        ("quorum b", [(B,), (A, B)], [(), (A, C, D)]),
        ("group g any a b\nquorum g", [(A,), (B,)], [(), (C,)]),
        ("group g all a b\nquorum g", [(A, B)], [(A,), (A, A), (B, C, D)]),
        ("group x 2 a b c\ngroup g all x d\nquorum g", [(A, C, D)], [(A, B, C), (A, D)]),
    ],
)
def test_a_quorum(read, rule, enough, too_few):
    policy = read(HEAD + rule)
    for some in enough:
        assert "is signed by the log key log.example/a" in policy.check(cosigned(*some))[0]
    for some in too_few:
        with pytest.raises(Damaged, match="lacks the policy's quorum"):
            policy.check(cosigned(*some))


def test_it_tells_who_cosigned_and_when(read):
    assert read(HEAD + "quorum a").check(cosigned(C, A, Witness("stranger")))[1] == (
        "the checkpoint has the policy's quorum of witnesses: it is cosigned by 'a', 'c', "
        "most recently at 2023-11-14 22:13:20Z"
    )


def test_a_false_cosignature_fails_even_beside_a_quorum(read):
    policy, other = read(HEAD + "quorum a"), LOG.sign(6, bytes(32))
    for line in (B.cosign(other.body), B.cosign(SIGNED.body, 2**63)):
        with pytest.raises(Damaged, match="does not match the checkpoint"):
            policy.check(cosigned(A).with_lines([line]))


def test_witnesses_cannot_stand_in_for_the_log(read):
    forged = Signer("log.example/a", b"x" * 32).sign(5, bytes(32))
    with pytest.raises(Damaged, match="is not signed by the key"):
        read(HEAD + "quorum a").check(forged.with_lines([A.cosign(forged.body)]))


def test_any_of_its_logs_may_sign(read):
    others = [Signer(name, name[-1].encode() * 32) for name in ("log.example/a", "log.example/b")]
    policy = read("".join(f"log {it.verifier}\n" for it in (*others, LOG)) + "quorum none")
    for log in (*others, LOG):
        assert policy.key_of(log.sign(5, bytes(32))) == log.verifier


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace(" ", " \t").replace("\n", " \n\n\t").encode(),
        lambda text: text.rstrip().encode(),
    ],
)
def test_it_is_read_however_it_was_saved(read, save):
    text = f"# Zoë's\n{HEAD}group g 2 a b c\nquorum g\n"
    assert read(save(text)) == read(text)


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("", "no line `quorum NAME`"),
        ("quorum a\nquorum a", "line 7: This is a second quorum"),
        ("quorum g\ngroup g any a", "No earlier line has a witness or a group called 'g'"),
        ("quorum a # the best", "A comment needs a line of its own"),
        ("Quorum a", "The line begins with 'Quorum'"),
        ("quorum a\x0c", "U+000C"),
        (f"witness {A.key} https://a.example", "have the form `witness NAME KEY"),
        ("group g any", "have the form `group NAME"),
        ("group g 0 a", "from 1 to 1, not '0'"),
        ("group g 3 a b", "from 1 to 2, not '3'"),
        ("group g 2 a a", "'a' is a member twice"),
        ("group g any a\ngroup h any a", "'a' is a member twice"),
        ("group g any none", "called 'none'"),
        ("group g any g", "called 'g'"),
        ("group a any b", "'a' is taken"),
        ("group none any b", "'none' is taken"),
        (f"log {LOG.verifier}", "same key as an earlier one"),
        (f"log {A.key}", "The log has an Ed25519 cosignature key"),
        (
            f"witness e {vkey('e', bytes([4]), A.private.public_key().public_bytes_raw())}",
            "same key",
        ),
        (f"witness e {vkey('e', bytes([6]), bytes(1312))}", "The witness 'e' has an ML-DSA-44 key"),
        (f"witness e {vkey('e', bytes([2]), bytes(91))}", "The witness 'e' has an ECDSA key"),
        (f"witness e {vkey('e', bytes([255]), bytes(32))}", "a key of type 0xff"),
        (f"witness e {LOG.verifier}", "The witness 'e' has an Ed25519 log key"),
        (f"witness e x{A.key}", "The witness 'e' has a malformed key"),
        (f"witness e {A.key[:-4]}", "The witness 'e' has a malformed key"),
        ("".join(Witness(f"n{n}").line for n in range(61)), "at most 64"),
        ("#" * 2**20, "is too large"),
    ],
    ids=lambda it: it[:24],
)
def test_a_wrong_policy_is_refused_with_its_cause(read, lines, said):
    with pytest.raises(Unusable) as refusal:
        read(HEAD + lines)
    assert said in refusal.value.detail


@pytest.mark.parametrize("line", [f"log {'ab' * 32} https://a.example", f"witness w {'AB' * 32}"])
def test_a_sigsum_policy_is_called_one(read, line):
    with pytest.raises(Unusable, match=r"line 1: .* looks like a Sigsum policy"):
        read(f"{line}\nquorum none\n")


def test_a_key_names_the_log_of_a_policy_that_has_none(read, tmp_path):
    file, key = tmp_path / "policy", str(LOG.verifier)
    read(f"{A.line}quorum a")
    assert resolve_policy(key, file).check(cosigned(A))
    with pytest.raises(Unusable, match="names no log"):
        resolve_policy(None, file)
    read(f"log {Signer('other', bytes(32)).verifier}\nquorum none")
    with pytest.raises(Unusable, match="not the key of any log"):
        resolve_policy(key, file)
    with pytest.raises(Unusable, match="--key, or a policy"):
        resolve_policy(None, None)
    with pytest.raises(Unusable, match="Give it with --policy"):
        resolve_policy(file.read_text(), None)


def test_verify_takes_a_policy(lite, tmp_path):
    match, policy = lite.play(lite.players(2)), tmp_path / "policy"
    policy.write_text(policy_text([A, B, C], 2, key_of(lite)))
    file = saved(lite, f"/v1/matches/{match['id']}/bundle", tmp_path / "bundle")
    bundle = json.loads(file.read_text())
    body = bundle["checkpoint"].partition("\n\n")[0] + "\n"
    for witness, status in ((A, 1), (C, 0)):
        bundle["checkpoint"] += witness.cosign(body)
        file.write_text(json.dumps(bundle))
        assert ceelo("verify", file, "--policy", policy).status == status
    assert "cosigned by 'a', 'c'" in verify(file, policy=policy)[1]
