"""The benchmarks' journeys as an oTree project."""

import os

APP = os.environ["BENCHMARK_APP"]
SESSION_CONFIGS = [{"name": APP, "app_sequence": [APP], "num_demo_participants": 1}]
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 1, "participation_fee": 0}
LANGUAGE_CODE = "en"
REAL_WORLD_CURRENCY_CODE = "GBP"
USE_POINTS = False
ADMIN_USERNAME = "admin"
ADMIN_PASSWORD = SECRET_KEY = os.environ["OTREE_REST_KEY"]
