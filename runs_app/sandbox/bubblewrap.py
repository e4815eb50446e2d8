"""What a command can see: the arguments that make bubblewrap build its sandbox."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from runs_app.conf import app_settings

PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64")
# Not the whole of /etc, which holds secrets that the worker's user may be able to read.
CONFIGURATION = (
    *("alternatives", "ld.so.*", "localtime", "os-release", "passwd", "group", "mime.types", "fonts"),
    *("python3*", "perl", "java*", "hosts", "nsswitch.conf", "resolv.conf", "protocols", "services"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "pki/ca-trust", "pki/tls/certs"),
)
THREADS_PER_PROCESS = 8
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
APPARMOR_ADVICE = (
    "AppArmor restricts user namespaces here, as Ubuntu does since 23.10. To allow them for bubblewrap, run: "
    "echo 'abi <abi/4.0>, profile bwrap {program} flags=(unconfined) {{ userns, }}' | sudo tee /etc/apparmor.d/bwrap "
    "&& sudo apparmor_parser -r /etc/apparmor.d/bwrap"
)


def arguments(script: str, words: Sequence[str], folder: Path, *, network: bool) -> list[str]:
    """Run a bash script with these arguments, as process 1: once it has ended, the kernel has ended all the others."""
    tmpfs = ["--size", str(app_settings.AGENTSITE_SHELL_TMP_BYTES), "--tmpfs"]
    first = f"ulimit -u {app_settings.AGENTSITE_SHELL_PROCESSES * THREADS_PER_PROCESS} 2>&-; {script}; exit"
    return [
        shutil.which("bwrap") or "bwrap",
        *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--hostname", "sandbox"),
        *(["--share-net"] if network else []),
        *("--die-with-parent", "--as-pid-1"),
        *("--proc", "/proc", "--dev", "/dev", *tmpfs, "/dev/shm", *tmpfs, "/tmp"),
        *_read_only_mounts(),
        *("--bind", str(folder), "/workspace", "--chdir", "/workspace"),
        *("--remount-ro", "/dev", "--remount-ro", "/"),
        *("bash", "-c", first, "bash", *words),
    ]


def environment(home: str = "/tmp") -> dict[str, str]:
    programs = [str(path / "bin") for path in _extra_paths() if (path / "bin").is_dir()]
    return {"PATH": ":".join([*programs, PATH]), "HOME": home, "LANG": "C.UTF-8"}


def find_program(name: str) -> str | None:
    """The path of a program on a command's default PATH, unless it is a link to something that a command cannot see."""
    shown = [path.resolve() for path in (*(Path("/", each) for each in SYSTEM), *_extra_paths())]
    for folder in environment()["PATH"].split(":"):
        if (found := shutil.which(name, path=folder)) and any(map(Path(found).resolve().is_relative_to, shown)):
            return found
    return None


def fault() -> str:
    """Why no sandbox can be made here, or nothing. The answer is kept for up to a minute."""
    return _probe(time.monotonic() // 60)


@lru_cache(maxsize=1)
def _probe(minute: float) -> str:
    if not (program := shutil.which("bwrap")):
        return "bubblewrap (bwrap) is not installed on the worker's machine."
    try:
        with tempfile.TemporaryDirectory() as folder:
            trial = arguments("true", [], Path(folder), network=False)
            done = subprocess.run(trial, env=environment(), stdin=subprocess.DEVNULL, capture_output=True, timeout=20)
    except subprocess.TimeoutExpired:
        return "bubblewrap made no sandbox within 20 s."
    except OSError as error:
        return f"bubblewrap cannot be started: {error}"
    reason = done.stderr.decode(errors="replace").strip() or f"exit code {done.returncode}"
    return f"bubblewrap cannot make a sandbox: {reason}{_advice(program)}" if done.returncode else ""


def _advice(program: str) -> str:
    with suppress(OSError):
        if APPARMOR_SWITCH.read_text().strip() == "1":
            return ". " + APPARMOR_ADVICE.format(program=Path(program).resolve())
    return ""


def _read_only_mounts() -> list[str]:
    """Outer folders first, so that an empty folder can cover a home, and a path named within it shows again."""
    system = [path for name in SYSTEM for path in Path("/").glob(name)]
    system += [path for pattern in CONFIGURATION for path in Path("/etc").glob(pattern)]
    shown = [path for path in system if path.exists()] + _extra_paths()
    homes = [home.resolve() for home in (app_settings.AGENTSITE_HOME, Path.home()) if home.is_dir()]
    covered = {
        path / home.relative_to(path.resolve())
        for path in shown
        for home in homes
        if home.is_relative_to(path.resolve())
    }
    mounts = {path: ["--ro-bind", str(path), str(path)] for path in shown}
    mounts |= {path: ["--tmpfs", str(path)] for path in covered}
    words = [word for path in sorted(mounts) for word in mounts[path]]
    return words + [word for path in covered for word in ("--remount-ro", str(path))]


def _extra_paths() -> list[Path]:
    return [Path(name).expanduser().absolute() for name in app_settings.AGENTSITE_SHELL_PATHS]
