import gc
import os
import signal
import tempfile

import freezegun
import pytest
from hypothesis import HealthCheck, settings

from ceelo_es.domain.games import registry
from ceelo_es.store.location import Location
from tests.support.client import LocalApi
from tests.support.in_process import forbid_queries_on_the_event_loop
from tests.support.lazy_url_builders import compile_url_builders_on_first_use
from tests.support.oidc_stub import OidcStub
from tests.support.postgres import Cluster
from tests.support.seeding import seed_randomness
from tests.support.server import Server
from tests.support.stub_server import StubServer
from tests.support.tools import fast_temporary_folder
from tests.support.webhooks import Receiver
from tests.support.witness import Witness

# These packages keep the real time. psycopg's timeouts wait for a real server, and pytest times
# the tests. The others are large, and freezegun would search all their modules at every freeze.
_LARGE_PACKAGES = ["hypothesis", "playwright", "schemathesis", "pygments", "rich", "cryptography"]
# From Python 3.14, annotations are read on first use, which must not find a fake `datetime`.
_TYPED_WITH_DATETIME = "ceelo_es.client.responses"
freezegun.configure(
    extend_ignore_list=["psycopg", "_pytest.timing", _TYPED_WITH_DATETIME, *_LARGE_PACKAGES]
)
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", fast_temporary_folder())
    # Fixtures that outlive a test must not write to the real state folder either.
    state = tempfile.TemporaryDirectory(prefix="ceelo-state-")
    config.add_cleanup(state.cleanup)
    os.environ["XDG_STATE_HOME"] = state.name
    compile_url_builders_on_first_use()
    _keep_ignored_signals_from_children()
    forbid_queries_on_the_event_loop()


def _keep_ignored_signals_from_children():
    """Lets the tests send any signal to a process that they start, however pytest was started.

    `nohup` and a shell's `&` make a process ignore some signals, and its children inherit that.
    A handler that does nothing has the same effect here, but children get the default action.
    """
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Leaves the kinds of test that are usually expensive to the long suite."""
    for item in items:
        starts_processes = item.path.parent.name in ("e2e", "browser")
        on_postgres = "postgres" in item.name.partition("[")[2]
        if (starts_processes or on_postgres) and not item.get_closest_marker("quick"):
            item.add_marker("long")


def pytest_collection_finish():
    """Spares the garbage collector from scanning every imported module again and again."""
    gc.freeze()


@pytest.fixture(autouse=True)
def _seeded(request, monkeypatch):
    seed_randomness(request.node.nodeid, monkeypatch.setattr)


@pytest.fixture(autouse=True)
def _own_settings(tmp_path_factory, monkeypatch):
    """Keeps clients from reading or creating the vault of whoever runs the tests."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.getbasetemp() / "settings"))


@pytest.fixture(autouse=True)
def _own_state_folder(monkeypatch):
    """Tests that copy one store must not find each other's checkpoints, as if rolled back."""
    monkeypatch.setenv("XDG_STATE_HOME", tempfile.mkdtemp(dir=os.environ["XDG_STATE_HOME"]))


@pytest.fixture(scope="session")
def cluster():
    with Cluster() as running:
        yield running


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    """An empty location for a store. A test that uses it runs on both engines."""
    on_postgres = request.param == "postgres"
    url = request.getfixturevalue("cluster").scratch_database() if on_postgres else None
    return Location(tmp_path / "data", url)


@pytest.fixture
def open_api():
    """Starts a server in this process. Several may share one location."""
    opened = []

    def open_(location, **settings):
        opened.append(LocalApi(location, **settings))
        return opened[-1]

    yield open_
    for api in opened:
        api.close()


@pytest.fixture
def api(open_api, location):
    return open_api(location)


@pytest.fixture
def lite(open_api, tmp_path):
    """The app on SQLite only, for behaviour that does not depend on the engine."""
    return open_api(Location(tmp_path / "data"))


@pytest.fixture
def provider():
    with OidcStub() as stub:
        yield stub


@pytest.fixture
def signing_in(open_api, tmp_path, provider):
    """The app on SQLite, and the identity provider that it trusts."""
    return open_api(Location(tmp_path / "data"), oidc=(provider.config,)), provider


@pytest.fixture
def older_rules(monkeypatch):
    """Gives new matches and tournaments the revisions from before absence was forgiven."""
    for name in ("ny", "street", "pot"):
        monkeypatch.setitem(registry.NEWEST, name, registry.get_game(name, 2))
    monkeypatch.setattr("ceelo_es.application.handlers.tournaments.REVISION", 1)


@pytest.fixture
def serve(tmp_path):
    """Starts the real `ceelo serve`."""
    started = []

    def start(location=None, *flags, **how):
        started.append(Server(location or Location(tmp_path / "data"), *flags, **how))
        return started[-1].run()

    yield start
    for server in started:
        server.kill()


@pytest.fixture
def stub_server():
    started = []

    def start(answer):
        started.append(StubServer(answer))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture
def receiver():
    """Starts a receiver of webhooks, and adds its webhook with these options."""
    started = []

    def start(location, *options):
        started.append(Receiver(location, *options))
        return started[-1]

    yield start
    for it in started:
        it.server.stop()


@pytest.fixture
def witnesses():
    """Three witnesses, each on its own port. They trust no log until they are told to."""
    three = [Witness(name).serve() for name in ("w1", "w2", "w3")]
    yield three
    for witness in three:
        witness.server.stop()
