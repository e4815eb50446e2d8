"""What the admin's pages have in common."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

from django.contrib import admin, messages
from django.contrib.admin.utils import quote
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from runs_app import access
from sessions_app.errors import Refusal

M = TypeVar("M", bound=Model)


class LightList(ChangeList):
    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet[Any]:
        heavy = getattr(self.model_admin, "list_defer", ())
        return super().get_queryset(request, exclude_parameters).defer(*heavy)


class StaffAdmin(admin.ModelAdmin[M]):
    """Open to all staff, as the API is. `list_defer` names the large columns that the list does not show."""

    list_defer: tuple[str, ...] = ()
    show_full_result_count = False

    class Media:
        js = ["agentsite/js/clicks.js"]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return access.may_administer(request.user)

    def has_view_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return access.may_administer(request.user)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return access.may_administer(request.user)

    def has_change_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return access.may_administer(request.user)

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return access.may_administer(request.user)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return LightList

    def apply(self, request: HttpRequest, rows: Iterable[M], action: Callable[[Any], object], done: str) -> None:
        """Call the action with each row's id. One that is refused does not hold up the others."""
        count = 0
        for row in rows:
            try:
                action(row.pk)
            except Refusal as refusal:
                self.message_user(request, f"{row}: {refusal.message}", messages.ERROR)
            except ValidationError as error:
                self.message_user(request, f"{row}: {' '.join(error.messages)}", messages.ERROR)
            except ObjectDoesNotExist:
                self.message_user(request, f"{row} has been deleted.", messages.ERROR)
            else:
                count += 1
        if count:
            noun = self.opts.verbose_name if count == 1 else self.opts.verbose_name_plural
            self.message_user(request, f"{done} {count} {noun}.", messages.SUCCESS)


class RecordAdmin(StaffAdmin[M]):
    """History, which only the product's own actions write."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False


class DeletedByAction(StaffAdmin[M]):
    """Subclasses give `remove`, which calls the action that decides what goes with a row, and may refuse."""

    def remove(self, row: M) -> None:
        raise NotImplementedError

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, dict[str, int], set[str], list[str]]:
        """List only the chosen rows for the confirmation page.

        Django would load and list everything that points at a row.
        """
        names = [str(row) for row in objs]
        return names, {str(self.opts.verbose_name_plural): len(names)}, set(), []

    def delete_model(self, request: HttpRequest, obj: M) -> None:
        self.remove(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[M]) -> None:
        """Delete the rows, oldest first, so that a session takes its subagents along before their turn comes."""
        for row in queryset.order_by("pk"):
            with suppress(ObjectDoesNotExist):
                self.remove(row)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        try:
            return super().delete_view(request, object_id, extra_context)
        except Refusal as refusal:
            self.message_user(request, refusal.message, messages.ERROR)
            return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_change", object_id)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        try:
            return super().changelist_view(request, extra_context)
        except Refusal as refusal:
            self.message_user(request, f"Not all were deleted. {refusal.message}", messages.ERROR)
            return HttpResponseRedirect(request.get_full_path())


class OwnedAdmin(DeletedByAction[M]):
    """A user's own rows. A new one belongs to whoever adds it: staff make none in another's name.

    Subclasses give `save`, which calls their action.
    """

    ordering = ["-created_at"]

    def save(self, request: HttpRequest, row: M) -> None:
        raise NotImplementedError

    def get_readonly_fields(self, request: HttpRequest, obj: M | None = None) -> list[str]:
        return ["owner", *self.readonly_fields, "created_at"] if obj else []

    def get_exclude(self, request: HttpRequest, obj: M | None = None) -> list[str]:
        return ["owner"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if not change:
            obj.owner = request.user
        self.save(request, obj)


def link(column: str, target: type[Model]) -> Callable[[Model], str]:
    """Show a column of ids as links, without reading the rows that they name."""
    page = f"admin:{target._meta.app_label}_{target._meta.model_name}_change"

    @admin.display(description=column.removesuffix("_id").replace("_", " "))
    def show(row: Model) -> str:
        if not (key := getattr(row, column)):
            return admin.site.empty_value_display
        return format_html('<a href="{}">{}</a>', reverse(page, args=[quote(key)]), key)

    show.__name__ = f"{column}_link"
    return show
