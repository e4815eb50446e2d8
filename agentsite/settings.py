"""The settings of the standalone site, read from the environment: docs/settings.md lists it.

To add apps or middleware, import them all into a module of your own: docs/django.md shows how.
"""

from agentsite import environment as env
from agentsite.conf import OPENAPI, SiteSettings
from agentsite.log_config import config

AGENTSITE_STANDALONE = True
AGENTSITE_HOME = env.home()
_origin = env.origin("AGENTSITE_URL")
AGENTSITE_URL = _origin.geturl() if _origin else ""
AGENTSITE_MODULES = env.names("AGENTSITE_MODULES")
AGENTSITE_LEASE_SECONDS = env.setting("AGENTSITE_LEASE_SECONDS")
AGENTSITE_GRACE_SECONDS = env.setting("AGENTSITE_GRACE_SECONDS")
AGENTSITE_WEBHOOK_RETRY_SECONDS = env.setting("AGENTSITE_WEBHOOK_RETRY_SECONDS")
AGENTSITE_PROBE_SECONDS = env.setting("AGENTSITE_PROBE_SECONDS")
AGENTSITE_EVALUATION_RUNS = env.setting("AGENTSITE_EVALUATION_RUNS")

AGENTSITE_LOG_FORMAT = env.choice("AGENTSITE_LOG_FORMAT", "plain", "json")
AGENTSITE_LOG_LEVEL = env.choice("AGENTSITE_LOG_LEVEL", "warning", "debug", "info", "error")
AGENTSITE_METRICS_TOKEN = env.text("AGENTSITE_METRICS_TOKEN")
AGENTSITE_TRACING = env.wants_traces() and env.can_trace()

AGENTSITE_MAX_BODY_BYTES = env.setting("AGENTSITE_MAX_BODY_BYTES")
AGENTSITE_MAX_JSON_DEPTH = env.setting("AGENTSITE_MAX_JSON_DEPTH")
AGENTSITE_MAX_QUEUED_RUNS = env.setting("AGENTSITE_MAX_QUEUED_RUNS")
AGENTSITE_MAX_STREAMS = env.setting("AGENTSITE_MAX_STREAMS")
AGENTSITE_MAX_REQUESTS_PER_SECOND = env.setting("AGENTSITE_MAX_REQUESTS_PER_SECOND")
AGENTSITE_MAX_SIGN_IN_ATTEMPTS = env.setting("AGENTSITE_MAX_SIGN_IN_ATTEMPTS")
AGENTSITE_MAX_RESULT_CHARACTERS = env.setting("AGENTSITE_MAX_RESULT_CHARACTERS")
AGENTSITE_MAX_STATE_BYTES = env.setting("AGENTSITE_MAX_STATE_BYTES")
AGENTSITE_MAX_ATTACHMENT_BYTES = env.setting("AGENTSITE_MAX_ATTACHMENT_BYTES")
AGENTSITE_MAX_RECALL_CHARACTERS = env.setting("AGENTSITE_MAX_RECALL_CHARACTERS")
AGENTSITE_MAX_IMPORT_BYTES = env.setting("AGENTSITE_MAX_IMPORT_BYTES")
AGENTSITE_MAX_FILES = env.setting("AGENTSITE_MAX_FILES")
AGENTSITE_MAX_FILE_BYTES = env.setting("AGENTSITE_MAX_FILE_BYTES")
AGENTSITE_MAX_WORKSPACE_BYTES = env.setting("AGENTSITE_MAX_WORKSPACE_BYTES")

AGENTSITE_UNSANDBOXED_SHELL = env.flag("AGENTSITE_UNSANDBOXED_SHELL")
AGENTSITE_SHELL_PATHS = env.names("AGENTSITE_SHELL_PATHS")
AGENTSITE_SHELL_SECONDS = env.setting("AGENTSITE_SHELL_SECONDS")
AGENTSITE_SHELL_MEMORY_BYTES = env.setting("AGENTSITE_SHELL_MEMORY_BYTES")
AGENTSITE_SHELL_PROCESSES = env.setting("AGENTSITE_SHELL_PROCESSES")
AGENTSITE_SHELL_TMP_BYTES = env.setting("AGENTSITE_SHELL_TMP_BYTES")
AGENTSITE_SHELL_OUTPUT_BYTES = env.setting("AGENTSITE_SHELL_OUTPUT_BYTES")
AGENTSITE_SHELL_CHECKOUTS = env.setting("AGENTSITE_SHELL_CHECKOUTS")
AGENTSITE_SHELL_CACHE_BYTES = env.setting("AGENTSITE_SHELL_CACHE_BYTES")
AGENTSITE_SETUP_SECONDS = env.setting("AGENTSITE_SETUP_SECONDS")
AGENTSITE_FETCH_SECONDS = env.setting("AGENTSITE_FETCH_SECONDS")
AGENTSITE_FETCH_BYTES = env.setting("AGENTSITE_FETCH_BYTES")
AGENTSITE_ALLOWED_PRIVATE_HOSTS = env.names("AGENTSITE_ALLOWED_PRIVATE_HOSTS")

AGENTSITE_DISABLE_PASSWORDS = env.flag("AGENTSITE_DISABLE_PASSWORDS")
AGENTSITE_OIDC_ISSUER = env.text("AGENTSITE_OIDC_ISSUER") if env.url("AGENTSITE_OIDC_ISSUER", "https", "http") else ""
AGENTSITE_OIDC_CLIENT_ID = env.text("AGENTSITE_OIDC_CLIENT_ID")
AGENTSITE_OIDC_CLIENT_SECRET = env.text("AGENTSITE_OIDC_CLIENT_SECRET")
AGENTSITE_OIDC_SCOPES = env.names("AGENTSITE_OIDC_SCOPES") or SiteSettings.AGENTSITE_OIDC_SCOPES
AGENTSITE_OIDC_GROUPS_CLAIM = env.text("AGENTSITE_OIDC_GROUPS_CLAIM") or SiteSettings.AGENTSITE_OIDC_GROUPS_CLAIM
AGENTSITE_OIDC_ALLOWED_DOMAINS = env.names("AGENTSITE_OIDC_ALLOWED_DOMAINS")
AGENTSITE_OIDC_ALLOWED_GROUPS = env.names("AGENTSITE_OIDC_ALLOWED_GROUPS")
AGENTSITE_OIDC_STAFF_GROUPS = env.names("AGENTSITE_OIDC_STAFF_GROUPS")
AGENTSITE_OIDC_PROJECT_GROUPS = env.names("AGENTSITE_OIDC_PROJECT_GROUPS")

_email = env.email("AGENTSITE_EMAIL_URL")
vars().update(_email)
AGENTSITE_SEND_EMAIL = bool(_email)
AGENTSITE_EMAIL_DELAY_SECONDS = env.setting("AGENTSITE_EMAIL_DELAY_SECONDS")
DEFAULT_FROM_EMAIL = env.text("AGENTSITE_EMAIL_FROM") or f"agentsite@{_origin.hostname if _origin else 'localhost'}"

SECRET_KEY = env.secret_key(AGENTSITE_HOME)
DEBUG = env.flag("AGENTSITE_DEBUG")
DATABASES = {"default": env.database(AGENTSITE_HOME, AGENTSITE_LEASE_SECONDS)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

REDIS_URL = env.text("REDIS_URL") if env.url("REDIS_URL", "redis", "rediss") else ""

_TOKEN_ROUTES = "(api/v1|openai/v1|agui|mcp)(/|$)"
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.names("AGENTSITE_ALLOWED_HOSTS")]
if _origin:
    ALLOWED_HOSTS.append(_origin.netloc.removesuffix(f":{_origin.port}"))
    CSRF_TRUSTED_ORIGINS = [AGENTSITE_URL]
_usual_proxies = []
if _origin and _origin.scheme == "https":
    _usual_proxies = ["127.0.0.1", "::1"]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _origin.netloc
    SECURE_REDIRECT_EXEMPT = [f"^{_TOKEN_ROUTES}"]  # The token is sent by then, and a 301 turns a POST into a GET.
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains and the preload list bind other sites too, so they are for the domain's owner to choose.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
AGENTSITE_TRUSTED_PROXIES = env.networks("AGENTSITE_TRUSTED_PROXIES", _usual_proxies)

# Cookies know no ports: under Django's own names, another project on localhost would sign us out.
SESSION_COOKIE_NAME = "agentsite_session"
LOGIN_URL = "agentsite:login"
LOGIN_REDIRECT_URL = "agentsite:home"
LOGOUT_REDIRECT_URL = LOGIN_URL
AUTHENTICATION_BACKENDS = ["agentsite.auth.backends.ThrottledBackend"]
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
    "agentsite.http.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "agentsite.http.middleware.Common",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
AGENTSITE_CORS_ORIGINS = env.origins("AGENTSITE_CORS_ORIGINS")
if AGENTSITE_CORS_ORIGINS:
    MIDDLEWARE.insert(0, "corsheaders.middleware.CorsMiddleware")
    CORS_ALLOWED_ORIGINS = AGENTSITE_CORS_ORIGINS
    CORS_URLS_REGEX = f"^/{_TOKEN_ROUTES}"
    # Each SDK sends headers of its own. Without credentials, "*" stands for all but Authorization.
    CORS_ALLOW_HEADERS = ["authorization", "content-type", "idempotency-key", "last-event-id", "*"]
    CORS_EXPOSE_HEADERS = ["*"]
ROOT_URLCONF = "agentsite.urls"
CSRF_FAILURE_VIEW = "agentsite.urls.csrf_failure"
ASGI_APPLICATION = "agentsite.asgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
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
WHITENOISE_USE_FINDERS = True  # Served from where they lie: there is no collectstatic step.

REST_FRAMEWORK = {"DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema"}
SPECTACULAR_SETTINGS = OPENAPI | {
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "filter": True, "validatorUrl": None},
}

LOGGING = config.configuration(AGENTSITE_LOG_FORMAT, AGENTSITE_LOG_LEVEL, AGENTSITE_MODULES)
