import re
import runpy

import pytest

from tests.support.processes import CHECKOUT

EXAMPLE = CHECKOUT / "examples/support"


def squeezed(code):
    return " ".join(code.split())


def test_a_refund_that_is_repeated_with_its_key_gives_the_same_and_pays_once(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_DATABASE", str(tmp_path / "shop.sqlite3"))
    orders = runpy.run_path(str(EXAMPLE / "orders.py"))
    orders["create"]()
    assert [orders["refund"]("fern", "alice@fern", 1001, "Broken", "key") for _ in range(2)] == ["$42.00"] * 2
    with pytest.raises(orders["Refused"], match="refunded before"):
        orders["refund"]("fern", "alice@fern", 1001, "Broken", "another key")
    assert [order["status"] for order in orders["of"]("cadence", "bob@cadence")] == ["Delivered"] * 2
    assert orders["of"]("cadence", "alice@fern") == []


def test_the_code_in_the_how_to_is_the_examples_own():
    sources = [squeezed(path.read_text()) for path in (*EXAMPLE.glob("*.py"), *EXAMPLE.glob("static/*.js"))]
    shown = re.findall(r"```(?:python|js)\n(.*?)```", (CHECKOUT / "docs/support-example.md").read_text(), re.S)
    assert shown
    assert [code for code in shown if not any(squeezed(code) in source for source in sources)] == []
