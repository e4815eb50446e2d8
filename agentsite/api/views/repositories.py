"""repositories/, and sessions/ID/clone/ and push/"""

from rest_framework.routers import SimpleRouter

router = SimpleRouter()
