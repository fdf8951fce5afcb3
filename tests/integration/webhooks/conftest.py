import pytest

from tests.support.webhooks import deliverer_of


@pytest.fixture
def deliverer():
    """Makes deliverers that a test runs itself, and closes their connections."""
    made = []

    def make(api, receiver, **how):
        made.append(deliverer_of(api, receiver, **how))
        return made[-1]

    yield make
    for it in made:
        it.close()
