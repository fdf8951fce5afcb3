import pytest

from tests.support.warehouse import Warehouse


@pytest.fixture
def warehouse(lite, tmp_path):
    """A warehouse that is not made yet, in a folder of its own."""
    return Warehouse(lite, tmp_path / "desk")
