"""sessions/ID/diff/ and merge/"""

from rest_framework.routers import SimpleRouter

router = SimpleRouter()
