"""Many runs on a real cluster while its processes are killed, frozen and restarted. `make chaos` runs it."""
