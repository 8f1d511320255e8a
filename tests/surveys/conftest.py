import pytest

from tests.mailbox import mail_server


@pytest.fixture
def mailbox(settings):
    with mail_server(settings) as box:
        yield box
