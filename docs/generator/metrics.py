"""The Prometheus metrics, as /metrics describes them."""

import re
from collections.abc import Iterator

from api.http.metrics import Metrics
from docs.generator.markdown import table


def generate() -> Iterator[str]:
    exposition = Metrics().render().get_data(as_text=True)
    described = re.findall(r"# HELP (\S+) (.*)\n# TYPE \S+ (\w+)", exposition)
    rows = [
        (f"`{name}`", kind, meaning)
        for name, meaning, kind in described
        if not name.endswith("_created")  # prometheus_client adds one of these to each counter.
    ]
    yield table(("Metric", "Type", "Meaning"), rows)
