from django.urls import re_path

from agentsite.protocols.base import lazy

_VIEWS = "agentsite.protocols.openai.views"

app_name = "openai"
urlpatterns = [
    re_path(r"^models/?$", lazy(f"{_VIEWS}.Models"), name="models"),
    re_path(r"^models/(?P<name>[^/]+)/?$", lazy(f"{_VIEWS}.Models"), name="model"),
    re_path(r"^chat/completions/?$", lazy(f"{_VIEWS}.ChatCompletions"), name="chat-completions"),
    re_path(r"^responses/?$", lazy(f"{_VIEWS}.Responses"), name="responses"),
    re_path(r"^responses/(?P<response_id>resp_[^/]*)/?$", lazy(f"{_VIEWS}.OneResponse"), name="response"),
    re_path(
        r"^responses/(?P<response_id>resp_[^/]*)/cancel/?$", lazy(f"{_VIEWS}.Cancellation"), name="response-cancel"
    ),
    re_path(r"", lazy(f"{_VIEWS}.Unknown"), name="unknown"),
]
