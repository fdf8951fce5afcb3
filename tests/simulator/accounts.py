"""Works out sessions, deletions and erasures from the events' raw JSON, and checks the store."""

from collections import defaultdict
from datetime import datetime, timedelta

from ceelo_es.errors import Unauthorized

TEXT_FIELDS = ("memo", "title", "reason", "note", "device")
_REFERENCE = "\x1asha256:"


class Accounts:
    def __init__(self):
        # Each player has the token digest and `derivable` of each session, by the session's id.
        self.sessions = defaultdict(dict)
        self.identities = defaultdict(list)  # Each player has the ids of their links.
        self.deleted, self.erased = {}, set()  # `deleted` has the time of each deletion.
        self.texts = {}  # The stream and version of each event with text lead to its digest.
        self._authors, self._redacted = {}, set()  # These are keyed by the digest of a text.
        self._parties = defaultdict(set)  # Each transfer and match has its players.
        self._concerned, self._open_disputes = {}, set()

    def follow(self, event):
        self._follow_access(event)
        self._follow_disputes(event)
        stream, data = event["stream"], event["data"]
        for value in (data.get(field) or "" for field in TEXT_FIELDS):
            if value.startswith(_REFERENCE):
                digest = self.texts[stream, event["version"]] = value.removeprefix(_REFERENCE)
                self._authors[digest] = data.get("claimant", event["actor"])
        match event["type"]:
            case "TextRedacted":
                self._redacted.add(self.texts[data["stream"], data["version"]])
            case "PlayerErased":
                self.erased.add(stream)
                self._check_no_dispute_waits(event)

    def check_tokens(self, bus, tokens, digests_of):
        """`digests_of` has every token that each holder ever had."""
        for player, sessions in self.sessions.items():
            working = {it for it in digests_of[player] if _works(bus, tokens[it])}
            expected = {digest for digest, _ in sessions.values()}
            assert working == expected, "an ended session works, or an active one does not"

    def check_store(self, store):
        kept = {
            digest
            for digest, author in self._authors.items()
            if author not in self.erased and digest not in self._redacted
        }
        pending = store.texts.pending_authors()
        rows = store.db.rows("SELECT digest, author FROM user_texts")
        stored = {digest for digest, author in rows if author not in pending}
        assert stored == kept, "an erased text is stored, or another is lost"
        for player in self.deleted:
            assert store.find(player).balance == 0, "a deleted player has cash"
            has_name = store.names_of([player])[player] != "a deleted player"
            assert has_name == (player not in self.erased), "a name is erased too early or too late"
        linked = store.db.rows("SELECT player, link FROM linked_identities WHERE link IS NOT NULL")
        links = {(player, link) for player, its in self.identities.items() for link in its}
        assert set(linked) == links, "an identity is linked with no event, or the reverse"

    def _follow_access(self, event):
        player, data = event["stream"], event["data"]
        session = {event["command"]: (data.get("token_digest"), data.get("derivable", True))}
        match event["type"]:
            case "PlayerRegistered" | "SessionStarted":
                self.sessions[player] |= session
            case "TokenReplaced":
                self.sessions[player] = session
            case "SessionEnded":
                del self.sessions[player][data["session"]]
            case "TokenEnded":
                its = self.sessions[player].items()
                self.sessions[player] = {id: it for id, it in its if not it[1]}
            case "IdentityLinked":
                self.identities[player].append(event["command"])
            case "IdentityUnlinked":
                self.identities[player].remove(data["identity"])
            case "PlayerDeleted":
                self.deleted[player] = datetime.fromisoformat(event["time"])
                self.sessions[player], self.identities[player] = {}, []

    def disputed(self):
        """Returns the players whom another player's open dispute concerns."""
        return {player for id in self._open_disputes for player in self._concerned[id]}

    def _follow_disputes(self, event):
        stream, data = event["stream"], event["data"]
        match event["type"]:
            case "CashDebited" | "CashCredited":
                self._parties[data["movement"]].add(stream)
            case "PlayerSeated":
                self._parties[stream].add(data["player"])
            case "MatchStarted":
                self._parties[stream] -= self._parties[f"left {stream}"]
            case "PlayerLeft":
                self._parties[f"left {stream}"].add(data["player"])
            case "DisputeOpened" | "ComplaintOpened":
                parties = self._parties[data.get("match") or data.get("transfer")]
                accused = {data.get("about"), data.get("with")}
                self._concerned[stream] = (parties | accused) - {data["claimant"]}
                self._open_disputes.add(stream)
            case "DisputeReopened":
                self._open_disputes.add(stream)
            case "DisputeRuled":
                self._open_disputes.remove(stream)

    def _check_no_dispute_waits(self, erasure):
        """Only the eraser is checked. A request says for itself whether there is a dispute."""
        player = erasure["stream"]
        waited = datetime.fromisoformat(erasure["time"]) - self.deleted[player]
        if erasure["actor"] == "system" and waited < timedelta(days=30):
            assert player not in self.disputed(), "a player is erased during a dispute"


def _works(bus, token):
    try:
        return not bus.identify(token).ended_by
    except Unauthorized:
        return False
