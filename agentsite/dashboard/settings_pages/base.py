"""What a section of the settings says about itself, and the form that edits one of its rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.http import HttpResponse, QueryDict
from django.urls import reverse
from django.utils.http import urlencode

from agentsite.dashboard.decorators import AuthenticatedRequest
from runs_app import access
from sessions_app.models import Project
from sessions_app.users import User


@dataclass(frozen=True)
class Secret:
    """A token, link or key that is shown in one response, and stored nowhere in this form."""

    label: str
    value: str
    advice: str


@dataclass(frozen=True)
class Group:
    """Fields under one heading. `template` renders what plain fields cannot."""

    title: str
    names: tuple[str, ...]
    hint: str = ""
    folded: bool = False
    template: str = ""


class RowForm(forms.Form):
    """Reads what was typed into `row`. Judging it is left to the action that `save` calls.

    `columns` are the row's own fields. `packed` maps each of its JSON objects to the fields that stand for its keys,
    which are named COLUMN_KEY in the form.
    """

    columns: ClassVar[tuple[str, ...]] = ()
    packed: ClassVar[dict[str, Callable[[], dict[str, forms.Field]]]] = {}
    layout: ClassVar[tuple[Group, ...]]

    def __init__(self, request: AuthenticatedRequest, row: Any, data: QueryDict | None) -> None:
        super().__init__(data, initial=forms.model_to_dict(row, self.columns))
        self.request, self.row = request, row
        self.fields = forms.fields_for_model(type(row), self.columns) | self.fields
        for column, make_fields in self.packed.items():
            self.fields |= {f"{column}_{key}": field for key, field in make_fields().items()}
            self.initial.update({f"{column}_{key}": value for key, value in getattr(row, column).items()})
        self.prepare()

    def prepare(self) -> None:
        """Fit the fields and their first values to the row and the user."""

    def offer_projects(self, offered: QuerySet[Project], hint: str) -> None:
        """Narrow the field `project` to these and the row's own. It is left out where there are none."""
        choices = Project.objects.filter(Q(pk__in=offered.values("pk")) | Q(pk=self.row.project_id))
        if choices.exists():
            self.fields["project"] = forms.ModelChoiceField(choices, required=False, empty_label="None", help_text=hint)
        else:
            del self.fields["project"]

    def save(self) -> Secret | HttpResponse | None:
        raise NotImplementedError

    def filled(self, *but: str) -> Any:
        """The row, with what was typed in all columns `but` those."""
        for name in self.columns:
            if name in self.fields and name not in but:
                value = self.cleaned_data[name]
                setattr(self.row, name, value.replace("\r\n", "\n") if isinstance(value, str) else value)
        for column, make_fields in self.packed.items():
            given = {key: self.cleaned_data[f"{column}_{key}"] for key in make_fields()}
            setattr(self.row, column, {key: value for key, value in given.items() if value not in (None, "", [])})
        return self.row

    def refuse(self, error: ValidationError) -> None:
        """Put each of an action's causes at its field, or at the top if the form has none for it."""
        for name, causes in (error.message_dict if hasattr(error, "error_dict") else {"": error.messages}).items():
            for cause in causes:
                key, _, rest = cause.partition(": ")
                if f"{name}_{key}" in self.fields:
                    self.add_error(f"{name}_{key}", rest)
                else:
                    self.add_error(name if name in self.fields else None, cause)

    def field_groups(self) -> Iterator[tuple[Group, list[forms.BoundField], bool]]:
        """Yield each group with its fields and whether it is open. A folded one is, if it holds a value or an error."""
        for group in self.layout:
            names = [
                field
                for name in group.names
                for field in self.fields
                if field == name or (name in self.packed and field.startswith(f"{name}_"))
            ]
            fields = [self[name] for name in names]
            in_use = any(field.errors or field.value() not in (None, "", [], "null", "{}") for field in fields)
            yield group, fields, in_use or not group.folded


@dataclass(frozen=True)
class Filter:
    """Narrows a section's list by its address.

    `apply` returns the rows to list and the context of `template`, and `query` the parameters that list a given row.
    """

    template: str
    apply: Callable[[QuerySet[Any], QueryDict], tuple[QuerySet[Any], dict[str, Any]]]
    query: Callable[[Any], dict[str, str]]


Verb = Callable[[AuthenticatedRequest, Any], str | Secret | HttpResponse]


@dataclass(frozen=True)
class Section:
    """A section of the settings. Its table is the template settings/SLUG.html.

    `rows` are all that a user may see and change. A verb is posted for one of them, and returns words to show after a
    reload, a secret, or a part of the page. `detail` names a template above a row's form, which `about` supplies.
    """

    slug: str
    title: str
    noun: str
    purpose: str
    rows: Callable[[User], QuerySet[Any]]
    form: type[RowForm]
    new: Callable[[User], Any] | None
    verbs: dict[str, Verb]
    staff_only: bool = False
    editable: bool = True
    detail: str = ""
    about: Callable[[AuthenticatedRequest, Any], dict[str, Any]] = lambda request, row: {}
    filter: Filter | None = None
    open_to: Callable[[User], bool] | None = None

    def admits(self, user: User) -> bool:
        """Whether the user has this section. Staff have all, and `open_to` names who else has it."""
        return access.may_administer(user) or (self.open_to(user) if self.open_to else not self.staff_only)

    def list_url(self, row: Any) -> str:
        """The address of the list that has this row."""
        query = urlencode(self.filter.query(row)) if self.filter else ""
        return reverse("agentsite:settings_list", args=[self.slug]) + (f"?{query}" if query else "")

    @property
    def add_url(self) -> str:
        """Where a row is added. A section without `new` has a page of its own for that, named as its slug."""
        return reverse("agentsite:settings_add", args=[self.slug]) if self.new else reverse(f"agentsite:{self.slug}")


def deleting(delete: Callable[[Any], object], done: str = "Deleted") -> Verb:
    def verb(request: AuthenticatedRequest, row: Any) -> str:
        delete(row)
        return f"{done}."

    return verb
