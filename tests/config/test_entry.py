import secrets
import socket


def test_help_leads_with_the_products_commands(installation):
    text = installation.run("help")
    assert text.index("analyse") < text.index("backup") < text.index("changepassword")
    assert "makemigrations" not in text


def test_an_unreachable_database_is_one_line_without_its_password(installation):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"postgres://me:hunter2@127.0.0.1:{silent.getsockname()[1]}/surveys"
        message = installation.refusal("setup", DATABASE_URL=url)
    assert "Connection refused" in message
    assert "DATABASE_URL" in message
    assert "hunter2" not in message


def test_a_data_folder_that_cannot_be_made_is_one_line(installation):
    installation.folder.write_text("a file")
    assert "CLARIMETER_DATA_DIR" in installation.refusal("serve")


def test_hosted_it_needs_a_secret_and_then_passes_the_deployment_checks(installation):
    hosted = {"CLARIMETER_URL": "https://surveys.example.org"}
    assert "CLARIMETER_SECRET_KEY" in installation.refusal("web", **hosted)
    checks = ["check", "--deploy", "--fail-level", "WARNING"]
    # The two that are silenced would have HSTS cover subdomains.
    assert "no issues (2 silenced)" in installation.run(*checks, CLARIMETER_SECRET_KEY=secrets.token_hex(32), **hosted)
