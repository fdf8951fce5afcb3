"""Secret options whose values come from files, through CEELO_<NAME>_FILE."""

import pytest

from api.cli.serve import serve
from ceelo_es.errors import Unusable

every_secret = pytest.mark.parametrize("name", ["DATABASE", "JOIN_CODE", "OIDC_SECRET"])


@pytest.fixture
def mount(monkeypatch, tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content)
        monkeypatch.setenv(f"CEELO_{name}_FILE", str(tmp_path / name))

    return write


def options(*flags):
    return serve.make_context("serve", list(flags)).params


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["", "\n", "\r\n"])
def test_a_value_is_read_however_it_was_saved(mount, encoding, end):
    mount("DATABASE", f"postgresql://ceelo:pw@db/ceelo{end}".encode(encoding))
    mount("JOIN_CODE", f"sésame ouvre-toi{end}".encode(encoding))
    mount("OIDC_SECRET", f"web=one{end or ' '}app=two{end}".encode(encoding))
    given = options()
    assert given["database"] == "postgresql://ceelo:pw@db/ceelo"
    assert given["join_code"] == "sésame ouvre-toi"
    assert given["oidc_secret"] == ("web=one", "app=two")


def test_the_command_line_overrides_a_file(mount):
    mount("JOIN_CODE", b"from the file")
    assert options("--join-code", "typed")["join_code"] == "typed"


@every_secret
def test_a_file_and_a_variable_together_are_refused(mount, monkeypatch, name):
    mount(name, b"one")
    monkeypatch.setenv(f"CEELO_{name}", "other")
    with pytest.raises(Unusable, match=f"Both CEELO_{name} and CEELO_{name}_FILE"):
        options()


@every_secret
def test_an_empty_file_does_not_pass_for_no_value(mount, name):
    mount(name, b"\n")
    with pytest.raises(Unusable, match=f"CEELO_{name}_FILE names an empty file"):
        options()


def test_a_second_line_is_not_taken_for_part_of_the_value(mount):
    mount("DATABASE", b"postgresql://ceelo:pw@db/ceelo\n# The live database\n")
    with pytest.raises(Unusable, match="more than one line"):
        options()


@every_secret
@pytest.mark.parametrize("value", ["", "/", "hunter2"])
def test_a_value_that_is_no_file_is_refused_and_not_repeated(monkeypatch, name, value):
    monkeypatch.setenv(f"CEELO_{name}_FILE", value)
    with pytest.raises(Unusable, match=f"CEELO_{name}_FILE must be the path") as raised:
        options()
    assert "hunter2" not in raised.value.detail
