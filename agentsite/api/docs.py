"""Serves the OpenAPI schema and Swagger UI, whatever a project's own settings for drf-spectacular say."""

from typing import Any

from django.urls import include, path, reverse
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import AllowAny

SETTINGS = {
    "TITLE": "Agentsite",
    "DESCRIPTION": "Run agents in the background, watch them live, and cancel, rewind or fork them.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": ".*/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "PREPROCESSING_HOOKS": [],
    "POSTPROCESSING_HOOKS": [],
}


class SchemaView(SpectacularAPIView):
    authentication_classes = ()
    permission_classes = (AllowAny,)
    content_negotiation_class: Any = DefaultContentNegotiation
    custom_settings = SETTINGS

    def get(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        self.patterns = [path(reverse("agentsite:home")[1:] + "api/v1/", include("agentsite.api.urls"))]
        return super().get(request, *args, **kwargs)  # type: ignore[no-untyped-call]


class DocsView(SpectacularSwaggerSplitView):
    authentication_classes = ()
    permission_classes = (AllowAny,)
    template_name = "agentsite/api_docs.html"
    url_name = "agentsite:schema"
