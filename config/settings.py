"""One settings module, fed by the environment. docs/settings.md describes each variable."""

from config import environment
from config.api.settings import REST_FRAMEWORK, REST_KNOX, SPECTACULAR_SETTINGS  # noqa: F401
from config.assets import ASSETS, TEMPLATE_ENGINE
from surveys.accounts.settings import *  # noqa: F403

DATA_DIR = environment.data_folder()

_address = environment.public_address()
CLARIMETER_URL = _address.geturl()
HOSTED = _address.scheme == "https"

SECRET_KEY_FILE = DATA_DIR / "secret-key"
SECRET_KEY = environment.secret_key(SECRET_KEY_FILE, HOSTED)

DEBUG = False
_other_hosts = environment.text("CLARIMETER_OTHER_HOSTS").replace(",", " ").split()
ALLOWED_HOSTS = [_address.hostname, "127.0.0.1", "localhost", "[::1]", *_other_hosts]
CSRF_TRUSTED_ORIGINS = [CLARIMETER_URL]
CSRF_FAILURE_VIEW = "surveys.admin.posting.csrf_failure"

# Hosted, a proxy ends HTTPS and says who called. Otherwise anyone could send those headers, so they count for nothing.
ALLAUTH_TRUSTED_PROXY_COUNT = environment.number("CLARIMETER_PROXIES", int(HOSTED), lowest=0)
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if HOSTED else None
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = HOSTED
SECURE_SSL_HOST = _address.netloc
SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
SECURE_HSTS_SECONDS = 365 * 86400 if HOSTED else 0
# These would have HSTS cover subdomains, which may be other people's sites.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
HTTP_SIGN_IN = bool(environment.number("CLARIMETER_HTTP_SIGN_IN", 0, lowest=0))

ENROLMENTS_PER_HOUR = environment.number("CLARIMETER_ENROLMENTS_PER_HOUR", 10_000)
LEAST_SECONDS_AN_ANSWER = 0.5
"""No person gets through a study faster."""
MAX_UPLOAD_BYTES = environment.number("CLARIMETER_MAX_UPLOAD_MB", 2000) * 1_000_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 10_000_000

WEB_PROCESSES = environment.number("CLARIMETER_WEB_PROCESSES", 2)
WEB_THREADS = environment.number("CLARIMETER_WEB_THREADS", 4)
# These pages are brief, so more threads would mostly wait for each other.
PARTICIPANT_THREADS = max(2, WEB_THREADS // 2)

INSTALLED_APPS = [
    "config",
    "surveys",
    "analysis",
    "unfold.apps.BasicAppConfig",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "rest_framework",
    "knox",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "config.operations.proxy.watch_header",
    "config.middleware.participant_shortcut",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "config.middleware.upload_limit",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "config.sign_in.guard",
    "allauth.account.middleware.AccountMiddleware",
]
ROOT_URLCONF = "config.urls"
TEMPLATES = [
    {
        **TEMPLATE_ENGINE,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
# The admin's toolkit evaluates expressions and sets inline styles. Participant and report pages set a stricter policy.
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "script-src": ["'self'", "'unsafe-eval'"],
        "style-src": ["'self'", "'unsafe-inline'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

DATABASES = {"default": environment.database(DATA_DIR, WEB_THREADS + PARTICIPANT_THREADS)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Sign-in and API rate limits count in the database, so they hold across hosts and while Redis is down.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "clarimeter_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

REDIS_URL = environment.address("REDIS_URL", ("redis", "rediss"), "redis://HOST:6379/0")

MAIL_IS_SET_UP = bool(environment.text("EMAIL_URL"))
vars().update(environment.mail())
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = environment.text("CLARIMETER_MAIL_FROM", f"Clarimeter <clarimeter@{_address.hostname}>")

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = DATA_DIR / "files"
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

LANGUAGE_CODE = "en-gb"
USE_I18N = False
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "masking": {"class": "config.logs.MaskingFormatter", "format": "%(asctime)s %(levelname)s %(message)s"}
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "masking"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "WARNING"}, "psycopg.pool": {"level": "ERROR"}},
}
