from django.contrib import admin
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.negotiation import DefaultContentNegotiation

from agentsite import sign_in_links
from agentsite.api import errors

urlpatterns = [
    path("accounts/link/<int:user_id>/<str:token>/", sign_in_links.follow, name="sign-in-link"),
    path("admin/", admin.site.urls),
    path("api/v1/", include("agentsite.api.urls")),
    path("api/schema/", SpectacularAPIView.as_view(content_negotiation_class=DefaultContentNegotiation), name="schema"),
    path("api/docs/", SpectacularSwaggerSplitView.as_view(template_name="api_docs.html"), name="api-docs"),
    path("", include("agentsite.dashboard.urls")),
]

handler404 = errors.not_found
handler500 = errors.server_error
