import logging

import pytest

from config.logs import MaskingFormatter

KEY = "q7_Zk-3XwB9mTn0aLr5VdA"


@pytest.mark.parametrize(
    ("path", "secret"),
    [
        (f"/p/{KEY}{KEY}/withdraw/nowhere/", KEY),
        (f"/p/{KEY[:15]}", KEY[:15]),
        (f"/shared/{KEY[:19]}/", KEY[:19]),
        (f"/accounts/join/{KEY[:10]} {KEY[10:]}/", KEY[:10]),
        (f"/nowhere/{KEY}/", KEY),
        ("/nowhere/key/1-cxa9zq-0123456789abcdef0123456789abcdef/", "0123456789abcdef"),
    ],
)
def test_a_failed_request_is_logged_without_its_link(client, db, caplog, path, secret):
    caplog.handler.setFormatter(MaskingFormatter())
    client.get(path, follow=True)
    assert "Not Found: /" in caplog.text
    assert secret not in caplog.text


def test_a_traceback_keeps_its_files_and_loses_links_and_rows(caplog):
    caplog.handler.setFormatter(MaskingFormatter())
    message = "at https://example.org/s/loans/?PROLIFIC_PID=5f1c\nDETAIL:  Failing row contains (my answer)."
    try:
        raise ValueError(message)
    except ValueError:
        logging.getLogger("test").exception("Failed")
    assert __file__ in caplog.text
    assert caplog.text.endswith("ValueError: at https://example.org/s/loans/?…\nDETAIL: …\n")


def test_the_only_handler_masks_secrets(settings):
    assert [handler["formatter"] for handler in settings.LOGGING["handlers"].values()] == ["masking"]
    assert logging.getLogger("django").handlers == []
