"""`agentsite dump`: print a site's definitions as YAML."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from agentsite.client import command, terminal, yaml_format
from agentsite.client.definition_files import KINDS
from agentsite.client.site import Site

HELP = "Print the definitions at AGENTSITE_URL that AGENTSITE_TOKEN may change, as YAML without secrets."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--only", action="append", choices=KINDS, help="Print only this kind. It can be repeated.")


def main(arguments: Sequence[str]) -> int:
    add_arguments(parser := ArgumentParser("agentsite dump", description=HELP))
    return run(parser.parse_args(arguments))


def run(options: Namespace) -> int:
    return command.run(lambda site: _dump(site, options.only or list(KINDS)))


def _dump(site: Site, kinds: list[str]) -> int:
    answer = site.get("definitions/")
    definitions = {kind: answer[kind] for kind in KINDS if kind in kinds and answer[kind]}
    if not definitions:
        terminal.note("There is no such definition that you may change.")
        return 0
    secrets = [f"#   {s['kind']}.{s['name']}.{s['field']}\n" for s in answer["secrets"] if s["kind"] in definitions]
    if secrets:
        command.write(f"# These secrets are left out, and `agentsite apply` keeps them:\n{''.join(secrets)}\n")
    command.write(yaml_format.write(definitions))
    return 0
