"""`zeref review`: a change, held against the memory."""

import click

from zeref import __version__
from zeref.cli.app import App, command, hint, one_of, say
from zeref.memory.enforcing import Enforcing


@command
@click.argument("base", required=False)
@click.option("--staged", is_flag=True, help="Review what is staged, by default against HEAD.")
@click.option("--format", "form", type=one_of("text", "markdown", "sarif"), default="text", help="Default: text.")
def review(app: App, base: str | None, staged: bool, form: str) -> int:
    """Show what a change breaks, makes stale, and does to the memory.

    The change runs from its merge base with BASE, by default the default branch, to the working tree. It exits 1 if an
    active rule is broken.

    \b
    zeref review
    zeref review origin/main --format markdown
    """
    from zeref.cli import review_formats

    found = Enforcing(app.options).review(base, staged=staged)
    if form == "sarif":
        text = review_formats.as_sarif(found, __version__, app.options.place)
    elif form == "markdown":
        text = review_formats.as_markdown(found)
    else:
        text = hint(review_formats.as_text(found))
    app.show(found.to_json(), text)
    for caveat in found.caveats:
        say(caveat)
    return 1 if found.breaks_a_rule else 0
