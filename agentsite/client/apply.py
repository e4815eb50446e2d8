"""`agentsite apply`: make a site match files of definitions, all or nothing."""

import difflib
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from itertools import islice

from agentsite.client import command, terminal, yaml_format
from agentsite.client.command import counted
from agentsite.client.definition_files import DefinitionFiles
from agentsite.client.site import Failure, Json, Refused, Site, Unavailable

HELP = "Make the site at AGENTSITE_URL match files of definitions, all or nothing."

_OUTCOMES = {
    "created": ("created", "would be created"),
    "changed": ("changed", "would be changed"),
    "drafted": ("drafted", "would be drafted"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="YAML as `dump` prints it, or - for standard input.")
    parser.add_argument("--dry-run", action="store_true", help="Check everything and show the diff. Change nothing.")
    parser.add_argument(
        "--draft",
        action="store_true",
        help="Store changes to agents as drafts, and print a line of version and name for each agent.",
    )
    parser.add_argument(
        "--note", default="", help="The note of the versions that are made, such as a commit's subject."
    )
    parser.add_argument("--delete-cases", action="store_true", help="Delete the cases that a suite's `cases` lack.")
    parser.add_argument(
        "--skip-missing-runs", action="store_true", help="Leave out the cases whose runs the site lacks."
    )


def main(arguments: Sequence[str]) -> int:
    add_arguments(parser := ArgumentParser("agentsite apply", description=HELP))
    return run(parser.parse_args(arguments))


def run(options: Namespace) -> int:
    return command.run(lambda site: _apply(site, options))


def _apply(site: Site, options: Namespace) -> int:
    entries = _send(site, options)
    report = "".join(f"{line}\n" for line in _report(entries, options.dry_run))
    if options.draft and not options.dry_run:
        terminal.note(report.rstrip())
        command.write("".join(f"{entry['version']} {entry['name']}\n" for entry in entries if entry["version"]))
    else:
        command.write(report)
    return 0


def _send(site: Site, options: Namespace) -> list[Json]:
    try:
        files = DefinitionFiles(options.files)
    except Failure as failure:
        raise _unchanged(str(failure)) from None
    flags = {name: getattr(options, name) for name in ("dry_run", "draft", "note", "delete_cases", "skip_missing_runs")}
    try:
        return list(site.request("POST", "definitions/", files.definitions | flags)["results"])
    except Refused as refusal:
        problems = [files.explain(pointer, cause) for pointer, causes in refusal.fields.items() for cause in causes]
        if any("has no such run" in problem for problem in problems):
            problems.append("--skip-missing-runs would leave out the cases of such runs.")
        raise _unchanged("\n".join(problems) or str(refusal)) from None
    except Unavailable as error:
        raise Failure(f"{error} Either all was applied or nothing, and it is safe to try again.") from None


def _unchanged(problems: str) -> Failure:
    return Failure(f"Nothing was changed.\n{problems}")


def _report(entries: list[Json], dry_run: bool) -> Iterator[str]:
    for entry in entries:
        title = f"{entry['kind']}.{entry['name']}"
        if entry["outcome"] in _OUTCOMES:
            version = f", as version {entry['version']}" if entry["version"] else ""
            yield f"{title}: {_OUTCOMES[entry['outcome']][dry_run]}{version}"
            if dry_run:
                yield from _diff(entry)
            yield from (f"  secret {name}: {change}" for name, change in entry["secrets"].items())
        if entry["held_back"]:
            yield f"{title}: not applied, since only agents' versions have drafts: {', '.join(entry['held_back'])}"
        if kept := entry["kept_cases"]:
            yield f"{title}: keeps {counted(kept, 'case')} that the files lack. --delete-cases would delete them."
        if skipped := entry["skipped_cases"]:
            yield f"{title}: skips {counted(skipped, 'case')} whose run the site lacks, or you may not read."
    changed = sum(entry["outcome"] in _OUTCOMES for entry in entries)
    summary = f"{changed:,} of {counted(len(entries), 'definition')} {'would change' if dry_run else 'changed'}."
    yield summary + (" This was a dry run." if dry_run else "")


def _diff(entry: Json) -> Iterator[str]:
    before, after = (yaml_format.write(entry[side]).splitlines() if entry[side] else [] for side in ("before", "after"))
    for line in islice(difflib.unified_diff(before, after, lineterm=""), 3, None):
        yield "  ..." if line.startswith("@@") else f"{line[0]} {line[1:]}"
    if before != after:
        yield ""
