"""Prints {"place", "text", "parses"} for each template, templated YAML scalar and condition under a folder.

"parses" says whether Jinja2 accepts the text.
"""

import json
import pathlib
import re
import sys

import yaml
from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.ext import Extension

CONDITIONS = {"when", "until", "that", "failed_when", "changed_when"}
OPENER = re.compile(r"\{[{%#]")


class SaltTags(Extension):
    """The syntax of the tags that Salt adds."""

    tags = {f"{verb}_{form}" for verb in ("import", "load") for form in ("yaml", "json", "text")} | {"profile"}

    def parse(self, parser):
        tag = next(parser.stream).value
        if tag.startswith("import"):
            parser.parse_expression()
        parser.stream.expect("name:as")
        if tag == "profile":
            parser.parse_expression()
        else:
            parser.parse_assign_target(name_only=True)
        if not tag.startswith("import"):
            end = "name:endprofile" if tag == "profile" else "name:endload"
            parser.parse_statements((end,), drop_needle=True)
        return nodes.Output([])


JINJA = Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols", SaltTags])


def scalars(node, condition=False):
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from scalars(key)
            yield from scalars(value, isinstance(key.value, str) and key.value in CONDITIONS)
    elif isinstance(node, yaml.SequenceNode):
        for element in node.value:
            yield from scalars(element, condition)
    elif OPENER.search(node.value):
        yield node.start_mark.line + 1, node.value
    elif condition:
        yield node.start_mark.line + 1, "{% if " + node.value + " %}{% endif %}"


def templates(path):
    text = path.read_text(encoding="utf-8", errors="replace")
    if path.suffix in (".yml", ".yaml"):
        try:
            return [found for document in yaml.compose_all(text) for found in scalars(document)]
        except yaml.YAMLError:
            pass  # Salt renders such a file before it is YAML.
    elif path.suffix not in (".j2", ".jinja", ".jinja2", ".sls") and "templates" not in path.parts:
        return []
    return [(1, text)] if OPENER.search(text) else []


def parses(text):
    try:
        JINJA.parse(text)
    except TemplateSyntaxError:
        return False
    return True


for path in sorted(pathlib.Path(sys.argv[1]).rglob("*")):
    if path.is_file():
        for line, text in templates(path):
            print(json.dumps({"place": f"{path}:{line}", "text": text, "parses": parses(text)}))
