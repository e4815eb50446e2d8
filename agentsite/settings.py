"""Everything that an operator sets comes from the environment: docs/settings.md lists it."""

from pathlib import Path
from typing import Any

import django_stubs_ext

from agentsite import environment as env
from agentsite.monitoring import logs

django_stubs_ext.monkeypatch()  # Lets annotations such as ModelAdmin[Run] be evaluated.

AGENTSITE_HOME = env.home()
AGENTSITE_URL = env.origin("AGENTSITE_URL")
AGENTSITE_MODULES = env.names("AGENTSITE_MODULES")
AGENTSITE_LEASE_SECONDS = env.number("AGENTSITE_LEASE_SECONDS", 10.0)
AGENTSITE_GRACE_SECONDS = env.number("AGENTSITE_GRACE_SECONDS", 20.0)
AGENTSITE_WEBHOOK_RETRY_SECONDS = env.number("AGENTSITE_WEBHOOK_RETRY_SECONDS", 5.0)
AGENTSITE_PROBE_SECONDS = env.number("AGENTSITE_PROBE_SECONDS", 60.0)

AGENTSITE_LOG_FORMAT = env.choice("AGENTSITE_LOG_FORMAT", "plain", "json")
AGENTSITE_LOG_LEVEL = env.choice("AGENTSITE_LOG_LEVEL", "warning", "debug", "info", "error")
AGENTSITE_METRICS_TOKEN = env.text("AGENTSITE_METRICS_TOKEN")
AGENTSITE_TRACING = env.wants_traces() and env.can_trace()

AGENTSITE_MAX_BODY_BYTES = env.number("AGENTSITE_MAX_BODY_BYTES", 10 * 2**20)
AGENTSITE_MAX_JSON_DEPTH = env.number("AGENTSITE_MAX_JSON_DEPTH", 100)
AGENTSITE_MAX_QUEUED_RUNS = env.number("AGENTSITE_MAX_QUEUED_RUNS", 100)
AGENTSITE_MAX_STREAMS = env.number("AGENTSITE_MAX_STREAMS", 2000)
AGENTSITE_MAX_REQUESTS_PER_SECOND = env.number("AGENTSITE_MAX_REQUESTS_PER_SECOND", 500)
AGENTSITE_MAX_SIGN_IN_ATTEMPTS = env.number("AGENTSITE_MAX_SIGN_IN_ATTEMPTS", 10)
AGENTSITE_MAX_RESULT_CHARACTERS = env.number("AGENTSITE_MAX_RESULT_CHARACTERS", 50_000)
AGENTSITE_MAX_STATE_BYTES = env.number("AGENTSITE_MAX_STATE_BYTES", 2**20)
AGENTSITE_MAX_ATTACHMENT_BYTES = env.number("AGENTSITE_MAX_ATTACHMENT_BYTES", 20 * 2**20)
AGENTSITE_MAX_RECALL_CHARACTERS = env.number("AGENTSITE_MAX_RECALL_CHARACTERS", 4000)
AGENTSITE_MAX_IMPORT_BYTES = env.number("AGENTSITE_MAX_IMPORT_BYTES", 2**30)
AGENTSITE_MAX_FILES = env.number("AGENTSITE_MAX_FILES", 10_000)
AGENTSITE_MAX_FILE_BYTES = env.number("AGENTSITE_MAX_FILE_BYTES", 25 * 2**20)
AGENTSITE_MAX_WORKSPACE_BYTES = env.number("AGENTSITE_MAX_WORKSPACE_BYTES", 500 * 2**20)

AGENTSITE_UNSANDBOXED_SHELL = env.flag("AGENTSITE_UNSANDBOXED_SHELL")
AGENTSITE_SHELL_PATHS = env.names("AGENTSITE_SHELL_PATHS")
AGENTSITE_SHELL_SECONDS = env.number("AGENTSITE_SHELL_SECONDS", 300.0)
AGENTSITE_SHELL_MEMORY_BYTES = env.number("AGENTSITE_SHELL_MEMORY_BYTES", 2 * 2**30)
AGENTSITE_SHELL_PROCESSES = env.number("AGENTSITE_SHELL_PROCESSES", 256)
AGENTSITE_SHELL_TMP_BYTES = env.number("AGENTSITE_SHELL_TMP_BYTES", 512 * 2**20)
AGENTSITE_SHELL_OUTPUT_BYTES = env.number("AGENTSITE_SHELL_OUTPUT_BYTES", 10 * 2**20)
AGENTSITE_SHELL_CHECKOUTS = env.number("AGENTSITE_SHELL_CHECKOUTS", 20)
AGENTSITE_FETCH_SECONDS = env.number("AGENTSITE_FETCH_SECONDS", 30.0)
AGENTSITE_FETCH_BYTES = env.number("AGENTSITE_FETCH_BYTES", 5 * 2**20)
AGENTSITE_ALLOWED_PRIVATE_HOSTS = env.names("AGENTSITE_ALLOWED_PRIVATE_HOSTS")

SECRET_KEY = env.secret_key(AGENTSITE_HOME)
DEBUG = env.flag("AGENTSITE_DEBUG")
DATABASES = {"default": env.database(AGENTSITE_HOME, AGENTSITE_LEASE_SECONDS)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

REDIS_URL = env.text("REDIS_URL") if env.url("REDIS_URL", "redis", "rediss") else ""
CHANNEL_LAYERS: dict[str, Any] = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
if REDIS_URL:
    # The core layer of channels-redis times out when idle and does not outlive a restart of Redis.
    _hosts = [{"address": REDIS_URL, "socket_connect_timeout": 2, "health_check_interval": 10}]
    _prefix = f"agentsite{env.url('REDIS_URL', 'redis', 'rediss').path}".replace("/", ".")  # type: ignore[union-attr]
    _config = {"hosts": _hosts, "prefix": _prefix}  # Publish and subscribe know no database numbers.
    CHANNEL_LAYERS["default"] = {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": _config}

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.names("AGENTSITE_ALLOWED_HOSTS")]
if AGENTSITE_URL:
    ALLOWED_HOSTS.append(AGENTSITE_URL.netloc.removesuffix(f":{AGENTSITE_URL.port}"))
    CSRF_TRUSTED_ORIGINS = [AGENTSITE_URL.geturl()]
_usual_proxies = []
if AGENTSITE_URL and AGENTSITE_URL.scheme == "https":
    _usual_proxies = ["127.0.0.1", "::1"]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = AGENTSITE_URL.netloc
    SECURE_REDIRECT_EXEMPT = [r"^api/v1/"]  # The token has been sent by then, and a 301 would turn a POST into a GET.
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains and the preload list bind other sites too, so they are for the domain's owner to choose.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
AGENTSITE_TRUSTED_PROXIES = env.networks("AGENTSITE_TRUSTED_PROXIES", _usual_proxies)

# Cookies know no ports: under Django's own names, another project on localhost would sign us out.
SESSION_COOKIE_NAME = "agentsite_session"
LOGIN_URL = "/accounts/login/"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = LOGIN_URL
AUTHENTICATION_BACKENDS = ["agentsite.sign_in.PatientBackend"]
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 100_000}}}
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]
DATA_UPLOAD_MAX_MEMORY_SIZE = AGENTSITE_MAX_BODY_BYTES

INSTALLED_APPS = [
    "agentsite",
    "runs_app",
    "sessions_app",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "rest_framework",
    "knox",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "agentsite.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "agentsite.middleware.Common",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "agentsite.urls"
ASGI_APPLICATION = "agentsite.asgi.application"

# A wheel carries templates/ and static/ inside this package; in a checkout they lie beside it.
_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True  # Served from where they lie: there is no collectstatic step.

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "agentsite.credentials.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["agentsite.limits.RequestRate"],
    "DEFAULT_PARSER_CLASSES": ["agentsite.api.parsing.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "agentsite.api.parsing.AnyAccept",
    "DEFAULT_PAGINATION_CLASS": "agentsite.api.paging.Pages",
    "DEFAULT_SCHEMA_CLASS": "agentsite.api.schema.Schema",
    "EXCEPTION_HANDLER": "agentsite.api.errors.handle",
}
REST_KNOX = {"TOKEN_TTL": None, "AUTH_HEADER_PREFIX": "Bearer"}
SPECTACULAR_SETTINGS = {
    "TITLE": "Agentsite",
    "DESCRIPTION": "Run agents in the background, watch them live, and cancel, rewind or fork them.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

LOGGING = logs.configuration(AGENTSITE_LOG_FORMAT, AGENTSITE_LOG_LEVEL, AGENTSITE_MODULES)
