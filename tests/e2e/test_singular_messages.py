from tests.support.tools import ceelo


def test_every_command_counts_a_log_of_one_event_in_the_singular(serve, tmp_path):
    server = serve()
    auditor, export, kept = server.auditor, tmp_path / "log.jsonl", tmp_path / "kept.txt"
    export.write_bytes(server.get("/v1/audit/log", auditor).body)
    kept.write_bytes(server.get("/v1/log/checkpoint").body)
    key, url = ("--key", server.get("/v1/log/key").text), f"http://127.0.0.1:{server.port}"
    monitor = ("monitor", url, *key, "--state", tmp_path / "monitor", "--token", auditor.token)
    for ran in (
        ceelo("verify", export, *key, "--checkpoint", kept),
        ceelo("audit", "--checkpoint", kept, at=server.location),
        ceelo("report", "ledger", export, *key),
        ceelo("compare", export, kept, *key),
        ceelo(*monitor),
        ceelo(*monitor),
        ceelo("backup", tmp_path / "backup", at=server.location),
    ):
        said = ran.out + ran.err
        assert (ran.status, "1 event" in said, "1 events" in said) == (0, True, False), said
