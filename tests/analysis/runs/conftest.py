import pytest


@pytest.fixture
def undrawn(monkeypatch):
    """Reports with blank charts, since drawing is most of a small analysis's time."""
    monkeypatch.setattr("analysis.reports.outline.to_svg", lambda *_: "<svg></svg>")
