"""Reading what a site tells its operator."""

import json

from prometheus_client.parser import text_string_to_metric_families

PRIVATE = "nobody else's business"
METRICS_TOKEN = "a-token-for-the-scraper-alone"


def log_lines(process):
    """The lines of standard error, which must all be JSON. Those of standard output are left out."""
    printed = ("Agentsite is running at", "The worker is ready")
    whole = process.log.rpartition("\n")[0].splitlines()
    return [json.loads(line) for line in whole if not line.startswith(printed)]


def scrape(http, url="/metrics"):
    """Each sample's value, by its name and then the values of its labels."""
    response = http.get(url, headers={"Authorization": f"Bearer {METRICS_TOKEN}"}).raise_for_status()
    samples = (sample for family in text_string_to_metric_families(response.text) for sample in family.samples)
    return {(sample.name.removeprefix("agentsite_"), *sample.labels.values()): sample.value for sample in samples}
