import pytest

from ceelo_es.tlog import merkle
from tests.support.tampering import subtree

LEAVES = [bytes([number]) for number in range(35)]


def hashes(spans):
    return [subtree(LEAVES, span) for span in spans]


def spoiled(proof):
    """Each way of getting a proof wrong by one hash."""
    yield [*proof, bytes(32)]
    for place in range(len(proof)):
        yield proof[:place] + proof[place + 1 :]
        yield [*proof[:place], bytes(32), *proof[place + 1 :]]


def test_appending_gives_the_root_that_the_rfc_defines():
    tree = merkle.Frontier()
    assert tree.root().hex().startswith("e3b0c44298fc1c14")
    for size, leaf in enumerate(LEAVES, 1):
        tree.append(leaf)
        assert tree.root() == subtree(LEAVES, (0, size))


@pytest.mark.parametrize("size", [1, 2, 3, 7, 8, 9, 35])
def test_every_proof_holds_and_no_spoiled_one(size):
    root = subtree(LEAVES, (0, size))
    for index, leaf in enumerate(LEAVES[:size]):
        proof = hashes(merkle.inclusion_path(index, size))
        assert merkle.proves_inclusion(leaf, index, proof, size, root)
        assert not merkle.proves_inclusion(leaf, index + 1, proof, size, root)
        assert not any(merkle.proves_inclusion(leaf, index, p, size, root) for p in spoiled(proof))
        old, old_root = index + 1, subtree(LEAVES, (0, index + 1))
        proof = hashes(merkle.consistency_path(old, size))
        assert merkle.proves_consistency(old, old_root, proof, size, root)
        assert not merkle.proves_consistency(old, bytes(32), proof, size, root)
        assert not any(
            merkle.proves_consistency(old, old_root, p, size, root) for p in spoiled(proof)
        )


def test_proofs_grow_with_the_logarithm_of_the_log():
    assert len(merkle.inclusion_path(12345, 2**40 - 1)) == 40
    assert len(merkle.consistency_path(12345, 2**40 - 1)) <= 41


def test_the_empty_log_has_one_root():
    empty, other = merkle.EMPTY_ROOT, bytes(32)
    pairs = [(empty, empty), (empty, other), (other, empty), (other, other)]
    proved = [merkle.proves_consistency(0, old, [], 0, new) for old, new in pairs]
    assert proved == [True, False, False, False]
