"""Render pages as SVG."""

from collections.abc import Sequence
from xml.etree import ElementTree

from cpfill.formats.picture.page import (
    BLACK,
    WHITE,
    Circle,
    Page,
    PageElement,
    Paper,
    Rectangle,
    Square,
    TextElement,
)
from cpfill.formats.picture.typeface import Typeface, normalize_for_print


def render_svg(pages: Sequence[Page], paper: Paper, typeface: Typeface, title: str) -> bytes:
    """Render `pages` stacked vertically in one image, because SVG has no pagination."""
    width, height = paper.width, paper.height * len(pages)
    root = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg")
    root.attrib |= {"width": f"{width}pt", "height": f"{height}pt"}
    root.attrib |= {"viewBox": f"0 0 {width} {height}", "font-family": typeface.css_font_family}
    _add_element(root, "title").text = normalize_for_print(title) or "Crossword"
    _add_element(root, "rect", width=width, height=height, fill=WHITE)
    for number, page in enumerate(pages):
        group = _add_element(root, "g", transform=f"translate(0 {number * paper.height})")
        for shape in page:
            _add_shape(group, shape)
    ElementTree.indent(root, space="")
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def _add_shape(group: ElementTree.Element, shape: PageElement) -> None:
    if isinstance(shape, TextElement):
        style = {"font_weight": "bold"} if shape.bold else {}
        style |= {"text_anchor": shape.anchor} if shape.anchor != "start" else {}
        element = _add_element(group, "text", x=shape.x, y=shape.y, font_size=shape.size, **style)
        element.text = "" if shape.italics else shape.text
        for run, italic in shape.iter_runs() if shape.italics else ():
            if italic:
                _add_element(element, "tspan", font_style="italic").text = run
            elif len(element):
                element[-1].tail = run
            else:
                element.text = run
        return
    if isinstance(shape, Rectangle):
        _add_element(group, "rect", **shape._asdict())
        return
    stroke: dict[str, float | str] = {"stroke": BLACK, "stroke_width": shape.stroke_width}
    if isinstance(shape, Square):
        size = {"width": shape.side, "height": shape.side}
        _add_element(group, "rect", x=shape.x, y=shape.y, **size, fill=shape.fill, **stroke)
    elif isinstance(shape, Circle):
        _add_element(group, "circle", cx=shape.x, cy=shape.y, r=shape.radius, fill="none", **stroke)
    else:
        ends = {"x1": shape.x1, "y1": shape.y1, "x2": shape.x2, "y2": shape.y2}
        _add_element(group, "line", **ends, stroke_linecap="square", **stroke)


def _add_element(
    parent: ElementTree.Element, tag: str, **attributes: float | str
) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag)
    for name, value in attributes.items():
        text = value if isinstance(value, str) else f"{round(value, 2):g}"
        element.set(name.replace("_", "-"), text)
    return element
