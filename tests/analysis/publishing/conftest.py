from tests.analysis.runs.conftest import undrawn  # noqa: F401
