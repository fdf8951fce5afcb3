"""A state folder that `ceelo monitor --token` of version 1.1.0 wrote. Never remake the fixture."""

import tarfile
from contextlib import closing

from ceelo_es.proof.monitor.known_keys import KnownKeys
from ceelo_es.proof.monitor.mirror import Mirror
from ceelo_es.tlog.checkpoint_file import read_checkpoint
from ceelo_es.tlog.policy_file import resolve_policy
from tests.support.tools import ROOT


def test_it_opens_with_all_its_events_and_its_unfinished_match(tmp_path):
    with tarfile.open(ROOT / "tests/fixtures/monitor-state-1.1.0.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    state, policy = tmp_path / "state", resolve_policy((tmp_path / "key.txt").read_text(), None)
    keys = KnownKeys(policy, None, state)
    log = (state / "log.jsonl").read_bytes()

    # The first opening rebuilds the record of the checks, and the second resumes from it.
    for _ in range(2):
        with closing(Mirror(state, keys)) as mirror, closing(mirror.fetch([], mirror.size)):
            assert mirror.checkpoint == read_checkpoint(state / "checkpoint")
            checked = mirror.check(policy.logs[0])
        assert checked[0] == "4 matches follow the rules (1 is unfinished)"
        assert (state / "log.jsonl").read_bytes() == log
