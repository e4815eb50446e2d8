"""Serves the OpenAPI schema and Swagger UI, whatever a project's own settings for drf-spectacular say."""

from typing import Any

from django.urls import include, path, reverse
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import AllowAny

from agentsite.api.schema import extend_schema
from agentsite.conf import OPENAPI


class SchemaView(SpectacularAPIView):
    authentication_classes = ()
    permission_classes = (AllowAny,)
    content_negotiation_class: Any = DefaultContentNegotiation
    custom_settings = OPENAPI

    @extend_schema(exclude=True)
    def get(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        self.patterns = [path(reverse("agentsite:home")[1:] + "api/v1/", include("agentsite.api.urls"))]
        return super().get(request, *args, **kwargs)  # type: ignore[no-untyped-call]


class DocsView(SpectacularSwaggerSplitView):
    authentication_classes = ()
    permission_classes = (AllowAny,)
    template_name = "agentsite/api_docs.html"
    url_name = "agentsite:schema"
