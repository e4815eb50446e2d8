from django.http import HttpResponse
from django.urls import reverse


def open_page(name: str, *route: str) -> HttpResponse:
    """Answer a post of htmx's by opening this page."""
    return HttpResponse(status=204, headers={"HX-Redirect": reverse(f"agentsite:{name}", args=route)})
