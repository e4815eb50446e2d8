from tests.dashboard.conftest import page, signed_in

__all__ = ["page", "signed_in"]
