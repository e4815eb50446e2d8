import pytest

from sessions_app.db.statements import Prepared
from sessions_app.models import Blob

pytestmark = pytest.mark.django_db


def test_each_argument_is_bound():
    Blob.objects.bulk_create(Blob(digest=digest, data=b"") for digest in "abc")
    between = Prepared(lambda low, high: Blob.objects.filter(pk__gt=low, pk__lt=high).values_list("pk"), str, str)
    assert between.all("a", "c") == [("b",)]


@pytest.mark.parametrize(
    "build",
    [
        lambda text: Blob.objects.filter(digest__startswith=text),
        lambda text: Blob.objects.filter(digest=text, digest__contains=text),
        lambda text: Blob.objects.all(),
    ],
)
def test_an_argument_that_would_not_reach_the_statement_raises(build):
    with pytest.raises(TypeError, match="Argument 1"):
        Prepared(build, str).all("a")
