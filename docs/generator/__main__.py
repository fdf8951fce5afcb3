"""Rewrites each reference page whose generated part is out of date."""

from docs.generator.pages import GENERATORS, REFERENCE, up_to_date_text

for name in GENERATORS:
    text = up_to_date_text(name)
    if text != (REFERENCE / name).read_text(encoding="utf-8"):
        (REFERENCE / name).write_text(text, encoding="utf-8")
        print(f"Updated docs/reference/{name}")
