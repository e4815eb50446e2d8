import pytest


@pytest.fixture
def staff(client, django_user_model):
    """A client for a staff user who has no permissions of their own."""
    client.force_login(django_user_model.objects.create(username="staff", is_staff=True))
    return client
