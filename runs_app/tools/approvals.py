"""Which approval rule holds for a tool."""

from collections.abc import Iterable, Mapping

from runs_app.tools.registry import TOOLS, Approval
from runs_app.tools.server_names import everything, server_of

TOOLS_OWN = ""  # In inherited rules: a second person is needed if the tool's own rule says so.


def named(name: str, rules: Mapping[str, str]) -> str | None:
    """Return an agent's rule for the tool, or else its rule for the tool's whole server, if it has either."""
    if name not in rules and name not in TOOLS and (server := server_of(name)):
        name = everything(server)
    return rules.get(name)


def binding(
    name: str, own: Approval, rules: Mapping[str, str], inherited: Iterable[Mapping[str, str]]
) -> list[Approval | str]:
    """Return the rules that a call must satisfy: its agent's or else the tool's `own`, and the inherited ones."""
    found: list[Approval | str] = [named(name, rules) or own]
    for rule in (named(name, each) for each in inherited):
        if rule or (rule == TOOLS_OWN and own == "other"):
            found.append(rule or own)
    return found
