# Lets bubblewrap make the shell's sandbox inside the workers. They still run as an ordinary user, with no capabilities.
services:
  worker:
    security_opt:
      - seccomp=unconfined  # Docker's filter forbids new namespaces.
      - apparmor=unconfined  # Its profile forbids mounts.
      - systempaths=unconfined  # The kernel mounts no new /proc where parts of the old one are masked.
