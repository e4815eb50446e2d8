from django import forms

from sessions_app.users import User


class PersonForm(forms.Form):
    """Names a colleague. The action judges the role."""

    user = forms.CharField(label="Username", max_length=150)
    role = forms.CharField(required=False)

    def clean_user(self) -> User:
        name, users = self.cleaned_data["user"], User._default_manager
        for lookup in ("exact", "iexact"):
            if found := users.filter(**{f"{User.USERNAME_FIELD}__{lookup}": name}).first():
                return found
        raise forms.ValidationError(f"Nobody here is named “{name}”.")
