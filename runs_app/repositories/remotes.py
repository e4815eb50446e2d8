"""Talking to a repository's server. Its credential reaches git through the environment, and ssh through a file."""

import base64
import os
from dataclasses import dataclass
from pathlib import Path

from runs_app import encryption
from runs_app.models import Repository, git_names
from runs_app.repositories.git import Git, GitError, masked

TOKEN_USER = "x-access-token"
USUAL_DEFAULTS = ("main", "master")  # They stand in where a server names no default branch.
SHORTEST_SECRET = 4
LONGEST_ANSWER = 32 * 2**20

_PROXIES = ("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY")
_AUTHORITIES = {"SSL_CERT_FILE": "GIT_SSL_CAINFO", "GIT_SSL_CAINFO": "GIT_SSL_CAINFO"}
_HELPER = """!f() { test "$1" = get && printf '%s\\n' "$AGENTSITE_GIT_CREDENTIAL"; }; f"""
_SSH = (
    "ssh -F /dev/null -o BatchMode=yes -o IdentitiesOnly=yes -o IdentityAgent=none -o GlobalKnownHostsFile=/dev/null "
    "-o UpdateHostKeys=no -o LogLevel=ERROR -o ConnectTimeout=30 -o ServerAliveInterval=30"
)
_ADVICE = {
    "could not read Username": "The server wants a credential, and the repository has no secret.",
    "Authentication failed": "The server refused the repository's secret.",
    "Permission denied (": "The server refused the repository's key.",
    "returned error: 30": "The server redirects, and no redirect is followed. Give the repository its final URL.",
    "Host key verification failed": "The server's key is not the known one. Check the repository's known hosts.",
}


@dataclass(frozen=True)
class Listing:
    """A server's refs by their full names. `default` is its default branch, or empty if it names none."""

    refs: dict[str, str]
    default: str

    @property
    def object_format(self) -> str:
        return "sha256" if len(next(iter(self.refs.values()), "")) == 64 else "sha1"


class Remote:
    def __init__(self, repository: Repository, scratch: Path, seen_hosts: Path) -> None:
        """`seen_hosts` keeps the key that an ssh server showed first, for a repository without known hosts."""
        try:
            address, secret = git_names.parse_url(repository.url), encryption.decrypt(repository.encrypted_secret)
        except ValueError as error:
            raise GitError(f"The repository's URL or secret cannot be used: {error}") from None
        self.url = repository.url
        self._env = {"GIT_ALLOW_PROTOCOL": address.scheme}
        self._settings: dict[str, str] = {}
        self._hidden: list[str] = []
        if address.scheme == "ssh":
            self._prepare_ssh(secret, repository.known_hosts, scratch, seen_hosts)
        elif address.scheme != "file":
            self._prepare_http(secret, address)

    def refs(self, git: Git, *patterns: str) -> Listing:
        refs, default = {}, ""
        for line in self.run(git, "ls-remote", "--symref", "--", self.url, "HEAD", *patterns).split("\n"):
            value, _, name = line.partition("\t")
            if value.startswith("ref: "):
                default = value.removeprefix("ref: refs/heads/") if name == "HEAD" else default
            elif name:
                refs[name] = value
        return Listing(refs, default)

    def run(self, git: Git, *words: str) -> str:
        """Return what a command that reaches the server prints. Raises GitError, with the cause."""
        try:
            with git.open(*words, env=self._env, settings=self._settings, hidden=self._hidden) as output:
                if len(answer := output.read(LONGEST_ANSWER + 1)) > LONGEST_ANSWER:
                    raise GitError(f"The server's answer has over {LONGEST_ANSWER:,} bytes.")
        except GitError as error:
            advice = [text for sign, text in _ADVICE.items() if sign in str(error)]
            raise GitError("\n".join([*advice[:1], masked(str(error), self._hidden)])) from None
        return os.fsdecode(answer)

    def _prepare_http(self, secret: str, address: git_names.Address) -> None:
        self._env |= {to: os.environ[name] for name, to in _AUTHORITIES.items() if os.environ.get(name)}
        if not address.is_loopback:
            self._env |= {name: os.environ[name] for name in _PROXIES if name in os.environ}
        if secret:
            user, password = secret.split(":", 1) if ":" in secret else (TOKEN_USER, secret)
            self._env |= {"AGENTSITE_GIT_CREDENTIAL": f"username={user}\npassword={password}"}
            self._settings = {"credential.helper": _HELPER}
            forms = (base64.b64encode(f"{user}:{password}".encode()).decode(), secret, password or user)
            self._hidden = [form for form in forms if len(form) >= SHORTEST_SECRET]

    def _prepare_ssh(self, key: str, known_hosts: str, scratch: Path, seen_hosts: Path) -> None:
        """The paths are relative, since ssh would read a space or a % in the home folder's as syntax."""
        if key:
            (scratch / "key").touch(mode=0o600)
            (scratch / "key").write_text(f"{key}\n")
        if known_hosts.strip():
            (scratch / "known_hosts").write_text("\n".join([*known_hosts.splitlines(), ""]))
            hosts = "-o StrictHostKeyChecking=yes -o UserKnownHostsFile=known_hosts"
        else:
            hosts = f"-o StrictHostKeyChecking=accept-new -o UserKnownHostsFile={os.path.relpath(seen_hosts, scratch)}"
        command = f"{_SSH} {hosts} -o IdentityFile={'key' if key else 'none'}"
        self._env |= {"GIT_SSH_COMMAND": command, "GIT_SSH_VARIANT": "ssh"}
