"""Makes a Flask app quick to create, which matters because most tests create their own.

Werkzeug compiles two Python functions for each route, to build URLs with. That is most of the
time that an app takes to start, and a test calls hardly any of them.
"""

from functools import cache, partial

from werkzeug.routing import Rule


def compile_url_builders_on_first_use():
    compile_builder = Rule._compile_builder

    def lazy_builder(rule, append_unknown):
        compiled = cache(partial(compile_builder, rule, append_unknown))
        return lambda *arguments, **values: compiled()(*arguments, **values)

    Rule._compile_builder = lazy_builder
