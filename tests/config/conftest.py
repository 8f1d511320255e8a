import pytest

from tests.installation import Installation


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "data")
