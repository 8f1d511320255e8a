import pytest
from allauth.account.adapter import get_adapter
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpResponse
from django.urls import path


def echo(request):
    return HttpResponse(f"session={hasattr(request, 'session')} from={get_adapter().get_client_ip(request)}")


urlpatterns = [path("s/echo/", echo), path("echo/", echo)]
pytestmark = [pytest.mark.urls(__name__), pytest.mark.django_db]


@pytest.fixture(autouse=True)
def participant_urls(monkeypatch):
    monkeypatch.setattr("config.middleware.PARTICIPANT_URLS", __name__)


def test_participant_pages_skip_sessions_and_keep_their_protection(client):
    response = client.get("/s/echo/")
    assert "session=False" in response.text
    assert response["Content-Security-Policy"].startswith("default-src 'self'")
    assert response["X-Content-Type-Options"] == "nosniff"
    assert client.get("/s/echo/", headers={"Host": "elsewhere.example"}).status_code == 400
    assert client.get("/s/echo").url == "/s/echo/"
    assert "session=True" in client.get("/echo/").text


def test_a_forwarded_address_counts_only_behind_a_proxy(client, settings):
    forwarded = {"X-Forwarded-For": "198.51.100.9, 192.0.2.1"}
    assert "from=127.0.0.1" in client.get("/s/echo/", headers=forwarded).text
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    assert "from=192.0.2.1" in client.get("/s/echo/", headers=forwarded).text
    assert "from=127.0.0.1" in client.get("/s/echo/", headers={"X-Forwarded-For": "unknown"}).text
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 3
    assert "from=127.0.0.1" in client.get("/s/echo/", headers=forwarded).text


@pytest.mark.parametrize(
    ("address", "signed_in", "megabytes", "status"),
    [("/echo/", False, 2, 413), ("/s/echo/", True, 2, 413), ("/echo/", True, 2, 200), ("/echo/", True, 4, 413)],
)
def test_only_someone_signed_in_may_send_a_large_file(client, settings, owner, address, signed_in, megabytes, status):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE, settings.MAX_UPLOAD_BYTES = 1_000_000, 3_000_000
    if signed_in:
        client.force_login(owner)
    response = client.post(address, {"video": SimpleUploadedFile("a.mp4", bytes(megabytes * 1_000_000))})
    assert response.status_code == status
    assert ("The limit is" in response.text) == (status == 413)


def test_a_body_of_unstated_length_is_not_taken_for_an_empty_one(client):
    assert client.generic("POST", "/s/echo/", headers={"Transfer-Encoding": "chunked"}).status_code == 411


def test_the_api_refuses_such_a_body_in_its_own_format(client):
    reply = client.generic("POST", "/api/v1/studies/", headers={"Transfer-Encoding": "chunked"})
    assert (reply.status_code, reply.json()["error"]["code"]) == (411, "length_required")
