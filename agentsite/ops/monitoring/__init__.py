"""What operators watch: probes, metrics, logs and traces. Nothing is imported here, as each is loaded only if on."""
