"""Sphinx's configuration, for `make docs`.

The source folder is the repository's root, so that links work the same on the site as in a clone.
"""

project = html_title = "Ceelo"
html_show_copyright = False
html_theme = "furo"
extensions = ["myst_parser", "sphinxcontrib.mermaid"]

root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**"]
exclude_patterns = ["docs/_build", ".*", "tests"]

myst_heading_anchors = 3
myst_fence_as_directive = ["mermaid"]
smartquotes = False  # Sphinx would otherwise turn the two hyphens of an option into a dash.
mermaid_fullscreen = False
