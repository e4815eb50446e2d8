import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "agentsite.settings"
django.setup(set_prefix=False)

from agentsite.routing import application  # noqa: E402

__all__ = ["application"]
