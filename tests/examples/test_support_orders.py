import runpy

import pytest

from tests.support.processes import CHECKOUT


def test_a_refund_that_is_repeated_with_its_key_gives_the_same_and_pays_once(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_DATABASE", str(tmp_path / "shop.sqlite3"))
    orders = runpy.run_path(str(CHECKOUT / "examples/support/orders.py"))
    orders["create"]()
    assert [orders["refund"]("fern", "alice@fern", 1001, "Broken", "key") for _ in range(2)] == ["$42.00"] * 2
    with pytest.raises(orders["Refused"], match="refunded before"):
        orders["refund"]("fern", "alice@fern", 1001, "Broken", "another key")
    assert [order["status"] for order in orders["of"]("cadence", "bob@cadence")] == ["Delivered"] * 2
    assert orders["of"]("cadence", "alice@fern") == []
