"""Studies with a table of cases, loaded as a researcher would load them."""

import csv
import io
import re

from django.core.management import call_command
from PIL import Image

from surveys.models import Study
from surveys.records import write_yaml


def loans(number=8, **cells):
    """The advice is wrong in every fourth. `{n}` in a cell is the case's number."""
    usual = {"case": "c{n}", "text": "Applicant **{n}**.", "option 1": "Lend", "option 2": "Refuse", "correct": "Lend"}
    return [
        {key: cell.format(n=n) for key, cell in (usual | {"advice": "Lend" if n % 4 else "Refuse"} | cells).items()}
        for n in range(1, number + 1)
    ]


def table(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def picture(colour):
    Image.new("RGB", (8, 8), colour).save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def load(folder, rows, *options, trials=(), **keys):
    (folder / "cases.csv").write_bytes(table(rows))
    steps = [{"trials": {"cases": "cases.csv", **dict(trials)}}]
    study = {"slug": "loans", "title": "Loans", "consent": "We store your decisions.", "steps": steps} | keys
    (folder / "study.yaml").write_text(write_yaml(study))
    call_command("load_study", folder / "study.yaml", "--open", *options, stdout=io.StringIO())
    return Study.objects.get(slug=study["slug"])


def case_on(visitor):
    return "c" + re.search(r"Applicant (\d+)", visitor.text)[1]
