"""End users' tokens and caps."""

from django.contrib import admin
from django.http import HttpRequest

from agentsite.admin.base import DeletedByAction, OwnedAdmin, RecordAdmin
from runs_app import access
from runs_app.actions import allowances, end_users
from runs_app.models import EndUserAllowance, EndUserToken


@admin.register(EndUserToken)
class EndUserTokenAdmin(RecordAdmin[EndUserToken], DeletedByAction[EndUserToken]):
    """Deleting a token revokes it."""

    list_display = ["end_user", "owner", "agents", "created_at", "expires_at"]
    list_select_related = ["owner"]
    list_defer = ("context",)
    list_filter = ["write_state", "expires_at"]
    search_fields = ["end_user__exact", "owner__username"]
    exclude = ["digest"]

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return access.may_administer(request.user)

    def remove(self, row: EndUserToken) -> None:
        end_users.revoke_token(row)


@admin.register(EndUserAllowance)
class EndUserAllowanceAdmin(OwnedAdmin[EndUserAllowance]):
    list_display = ["__str__", "owner", "daily_cost", "concurrent_runs"]
    list_select_related = ["owner"]
    list_filter = [("daily_cost", admin.EmptyFieldListFilter), ("concurrent_runs", admin.EmptyFieldListFilter)]
    search_fields = ["end_user", "owner__username"]

    def save(self, request: HttpRequest, row: EndUserAllowance) -> None:
        allowances.save_for_end_user(row)

    def remove(self, row: EndUserAllowance) -> None:
        allowances.delete_for_end_user(row)
