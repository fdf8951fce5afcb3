"""Three witnesses with a quorum of two, behind a network that loses requests and replies."""

from ceelo_es.tlog import witness_protocol
from ceelo_es.tlog.policy_file import read_policy, resolve_policy
from tests.support.witness import Witness, policy_text


class Witnesses:
    def __init__(self, chance, seen, folder, patches):
        self._chance, self._seen, self._file = chance, seen, folder / "policy"
        self._three = [Witness(name) for name in ("w1", "w2", "w3")]
        self._file.write_text(policy_text(self._three, 2))
        self.policy = read_policy(self._file)
        self.is_lossy = True
        patches.setattr(witness_protocol, "post", self._post)

    def meet(self, log_key):
        self._log_key = str(log_key)
        for witness in self._three:
            witness.trust(self._log_key)

    def check(self, signed):
        resolve_policy(self._log_key, self._file).check(signed)

    def _post(self, url, body):
        (witness,) = (it for it in self._three if f"//{it.name}." in url)
        self._lose("lost requests to witnesses")
        status, reply = witness.add_checkpoint(body)
        assert status in (200, 409), f"a witness refuses an honest log with {status}"
        self._seen[f"witnesses' {status}"] += 1
        self._lose("lost replies of witnesses")
        return witness_protocol.Reply(status, reply)

    def _lose(self, what):
        if self.is_lossy and self._chance.random() < 0.15:
            self._seen[what] += 1
            raise witness_protocol.NotCosigned(witness_protocol.DOWN, "Lost.")
