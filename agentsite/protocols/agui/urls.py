from django.urls import re_path

from agentsite.protocols.base import lazy

app_name = "agui"
# A redirect that adds the slash would lose the body.
urlpatterns = [re_path(r"^(?P<name>[^/]+)/?$", lazy("agentsite.protocols.agui.views.RunAgent"), name="run")]
