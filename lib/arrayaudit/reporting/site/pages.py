"""Fill the templates, and turn executed notebooks into HTML."""

import re
from functools import cache
from typing import Any

import nbformat
from jinja2 import Environment, PackageLoader, StrictUndefined
from nbconvert import HTMLExporter
from nbformat.v4 import new_output
from pygments.formatters import HtmlFormatter

TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **content: Any) -> bytes:
    return TEMPLATES.get_template(template).render(content).encode()


def style_sheet() -> bytes:
    return render("style.css") + HtmlFormatter().get_style_defs(".highlight").encode()


def notebook_html(notebook: nbformat.NotebookNode, root: str | None, with_code: bool = True) -> str:
    """With ``root``, the way to the run's folder, figures are linked there and not embedded."""
    for cell in notebook.cells:
        for place, output in enumerate(cell.get("outputs", [])):
            about = output.get("metadata", {}).get("image/png", {})
            if "file" in about:
                embedded = f"data:image/png;base64,{output.data['image/png'].strip()}"
                source = embedded if root is None else root + about["file"]
                image = f'<img src="{source}" width="{about["width"]}" alt="{about["alt"]}">'
                shown = image if root is None else f'<a href="{source}">{image}</a>'
                cell.outputs[place] = new_output("display_data", {"text/html": shown})
    html, _ = _exporter(with_code).from_notebook_node(notebook)
    return re.sub(r'(href="[\w/]+)\.ipynb"', r'\1.html"', html)


@cache
def _exporter(with_code: bool) -> HTMLExporter:
    return HTMLExporter(
        template_name="basic",
        exclude_input=not with_code,
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
    )
