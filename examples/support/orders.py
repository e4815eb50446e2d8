"""The shop's own database: the orders of two stores, which are its tenants. It knows nothing of Agentsite."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

SCHEMA = """
CREATE TABLE IF NOT EXISTS orders (
    tenant TEXT, number INTEGER, customer TEXT, item TEXT, cents INTEGER, PRIMARY KEY (tenant, number)
);
CREATE TABLE IF NOT EXISTS refunds (
    idempotency_key TEXT PRIMARY KEY, tenant TEXT, number INTEGER, reason TEXT, UNIQUE (tenant, number)
);
INSERT OR IGNORE INTO orders VALUES
    ('fern', 1001, 'alice@fern', 'Monstera in a clay pot', 4200),
    ('fern', 1002, 'alice@fern', 'Brass watering can', 2850),
    ('fern', 1003, 'alice@fern', 'Seed tray, set of three', 1190),
    ('cadence', 1001, 'bob@cadence', 'Leather saddle', 11900),
    ('cadence', 1004, 'bob@cadence', 'Dynamo front light', 6400);
"""


class Refused(Exception):
    """The shop will not do that. The message says why."""


def create() -> None:
    with _transaction() as database:
        database.executescript(SCHEMA)


def of(tenant: str, customer: str) -> list[dict[str, Any]]:
    """List one customer's orders in one store."""
    query = """
        SELECT number, item, printf('$%.2f', cents / 100.0) AS total,
            iif(idempotency_key IS NULL, 'Delivered', 'Refunded') AS status
        FROM orders LEFT JOIN refunds USING (tenant, number) WHERE tenant = ? AND customer = ? ORDER BY number
    """
    with _transaction() as database:
        return [dict(row) for row in database.execute(query, (tenant, customer))]


def refund(tenant: str, customer: str, number: int, reason: str, idempotency_key: str) -> str:
    """Refund an order, and return the amount. Repeating it with the same key changes nothing and gives the same."""
    order = next((order for order in of(tenant, customer) if order["number"] == number), None)
    if order is None:
        raise Refused(f"This customer has no order {number}.")
    with _transaction() as database:
        database.execute("INSERT OR IGNORE INTO refunds VALUES (?, ?, ?, ?)", (idempotency_key, tenant, number, reason))
        if not database.execute("SELECT 1 FROM refunds WHERE idempotency_key = ?", (idempotency_key,)).fetchone():
            raise Refused(f"Order {number} was refunded before.")
    return str(order["total"])


@contextmanager
def _transaction() -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(os.environ["SHOP_DATABASE"])) as database, database:
        database.row_factory = sqlite3.Row
        yield database
