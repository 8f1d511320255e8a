import pytest
from django.contrib.auth.models import User

from config.operations.installation import set_up_operator
from tests.factories import PASSWORD

CHANGE = "/accounts/password/change/"


def test_a_hosted_installations_first_password_opens_only_the_page_that_changes_it(db, client, settings):
    def change_to(new):
        return client.post(CHANGE, {"oldpassword": first, "password1": new, "password2": new})

    settings.HOSTED = True
    first = set_up_operator()[1]
    page = client.post("/accounts/login/", {"login": "admin", "password": first}, follow=True)
    assert page.request["PATH_INFO"] == CHANGE and "Choose your own password" in page.text
    assert "Choose one of your own" in change_to(first).text
    assert [client.post(path).url for path in ("/admin/operator/", "/accounts/email/")] == [CHANGE, CHANGE]
    change_to(PASSWORD)
    assert client.get("/admin/operator/").status_code == 200
    assert not User.objects.get().check_password(first)


@pytest.mark.parametrize(
    ("host", "visitor", "how", "allowed"),
    [
        ("127.0.0.1:8000", "127.0.0.1", "http", True),
        ("[::1]:8000", "::1", "http", True),
        ("192.168.1.5:8000", "192.168.1.9", "http", True),
        ("laptop.local", "192.168.1.9", "http", True),
        ("surveys.example.org", "127.0.0.1", "http", False),
        ("11.0.0.1", "172.17.0.1", "http", False),
        ("192.168.1.5", "11.0.0.2", "http", False),
        ("surveys.example.org", "11.0.0.2", "https", True),
        ("surveys.example.org", "11.0.0.2", "asked for", True),
    ],
)
def test_plain_http_signs_in_only_on_a_private_network(client, settings, owner, study, host, visitor, how, allowed):
    settings.ALLOWED_HOSTS, settings.HTTP_SIGN_IN = ["*"], how == "asked for"
    route = {"HTTP_HOST": host, "REMOTE_ADDR": visitor, "secure": how == "https"}
    assert ("needs HTTPS" not in client.get("/accounts/login/", **route).text) == allowed
    client.post("/accounts/login/", {"login": owner.username, "password": PASSWORD}, **route)
    assert ("_auth_user_id" in client.session) == allowed
    assert client.get(f"/s/{study.slug}/", **route).status_code == 200


def test_hsts_leaves_subdomains_alone(installation):
    script = (
        "from django.test import Client; "
        "print(Client().get('/healthz', secure=True, HTTP_HOST='localhost')['Strict-Transport-Security'])"
    )
    hosted = {"CLARIMETER_URL": "https://surveys.example.org", "CLARIMETER_SECRET_KEY": "0123456789" * 5}
    assert installation.run("shell", "-v0", "-c", script, **hosted) == "max-age=31536000\n"
