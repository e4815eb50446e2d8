"""The project's user model, which is AUTH_USER_MODEL. Type checkers take it for Django's own."""

from typing import TYPE_CHECKING

from django.contrib.auth import get_user_model

if TYPE_CHECKING:
    from django.contrib.auth.models import User
else:
    User = get_user_model()

__all__ = ["User"]
