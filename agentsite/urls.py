"""The URLs and error pages of the standalone site."""

from functools import partial

from django.contrib import admin
from django.templatetags.static import static
from django.urls import include, path
from django.views import csrf, defaults
from django.views.generic import RedirectView

from agentsite.api import errors

urlpatterns = [
    path("admin/", admin.site.urls),
    path("favicon.ico", RedirectView.as_view(url=static("agentsite/favicon.svg"))),
    path("", include("agentsite.app_urls")),
]

handler400 = partial(defaults.bad_request, template_name="agentsite/errors/400.html")
handler403 = partial(defaults.permission_denied, template_name="agentsite/errors/403.html")
handler404 = errors.not_found
handler500 = errors.server_error
csrf_failure = partial(csrf.csrf_failure, template_name="agentsite/errors/403_csrf.html")
