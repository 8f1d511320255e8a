import io

import pytest
from django.core.management import call_command

from tests.surveys.importing.files import as_csv


@pytest.fixture
def run(tmp_path):
    def import_responses(study, source, *arguments):
        if isinstance(source, list):
            (tmp_path / "answers.csv").write_bytes(as_csv(source))
            source = tmp_path / "answers.csv"
        out = io.StringIO()
        call_command("import_responses", study.slug, str(source), *arguments, stdout=out)
        study.refresh_from_db()
        return out.getvalue()

    return import_responses
