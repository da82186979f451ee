"""Compares the Jinja of a project with that of its compiled form, by Jinja2's own parser.

Usage: trees.py ORIGINAL COMPILED. Prints JSON: how many expressions the original has, how many of its texts have the same tree,
how many need each kind of known difference, and those that differ otherwise.
"""
import collections
import json
import os
import re
import sys

import jinja2
import yaml
from jinja2 import nodes
from jinja2.visitor import NodeTransformer

ENV = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"], keep_trailing_newline=True)
CONDITIONS = {"when", "until", "changed_when", "failed_when", "that", "break_when", "var"}
SELECTORS = {"select": 0, "reject": 0, "selectattr": 1, "rejectattr": 1}
TESTS = {"==": "equalto", "eq": "equalto", ">": "gt", "greaterthan": "gt", "<": "lt", "lessthan": "lt", ">=": "ge", "<=": "le"}


def short(name):
    name = name.removeprefix("ansible.builtin.")
    return {"d": "default", "count": "length"}.get(name, name)


class Spelling(NodeTransformer):
    """An alias, or a full name, of a filter or test."""

    def generic_visit(self, node):
        node = super().generic_visit(node)
        if isinstance(node, (nodes.Filter, nodes.Test)):
            node.name = short(node.name)
            at = SELECTORS.get(node.name, 0 if node.name == "map" else None)
            if at is not None and len(node.args) > at and isinstance(node.args[at], nodes.Const):
                name = short(node.args[at].value)
                if name in ("!=", "ne"):
                    node.name = node.name.replace("select", "*").replace("reject", "select").replace("*", "reject")
                    name = "equalto"
                node.args[at] = nodes.Const(TESTS.get(name, name))
        return node


class Listing(NodeTransformer):
    """A list filter after map or select, which Ansible applies by itself."""

    def visit_Filter(self, node):
        node = self.generic_visit(node)
        if node.name == "list" and isinstance(node.node, nodes.Filter) and node.node.name in {"map", *SELECTORS}:
            return node.node
        return node


class Joining(NodeTransformer):
    """~ for + between strings, and the string filter before either."""

    def generic_visit(self, node):
        node = super().generic_visit(node)
        if isinstance(node, nodes.Add):
            node = nodes.Concat([node.left, node.right])
        if not isinstance(node, nodes.Concat):
            return node
        parts = []
        for part in node.nodes:
            if isinstance(part, nodes.Filter) and part.name == "string":
                part = part.node
            parts += part.nodes if isinstance(part, nodes.Concat) else [part]
        return nodes.Concat(parts)


class Facts(NodeTransformer):
    """A fact read from ansible_facts, by a subscript."""

    def visit_Name(self, node):
        if node.name.startswith("ansible_") and node.name != "ansible_facts":
            return nodes.Getitem(nodes.Name("ansible_facts", "load"), nodes.Const(node.name.removeprefix("ansible_")), "load")
        return node

    def visit_Getattr(self, node):
        if isinstance(node.node, nodes.Name) and node.node.name == "ansible_facts":
            return nodes.Getitem(node.node, nodes.Const(node.attr), "load")
        return self.generic_visit(node)


class Membership(NodeTransformer):
    """A list for the tuple after in."""

    def visit_Operand(self, node):
        node = self.generic_visit(node)
        if node.op in ("in", "notin") and isinstance(node.expr, nodes.Tuple):
            node.expr = nodes.List(node.expr.items)
        return node


class Keywords(NodeTransformer):
    """An argument of split, min, max or sum passed by name."""

    NAMES = {"split": [None, "maxsplit"], "min": ["case_sensitive", "attribute"], "max": ["case_sensitive", "attribute"], "sum": ["attribute", "start"]}

    def visit_Filter(self, node):
        node = self.generic_visit(node)
        named = [(name, arg) for name, arg in zip(self.NAMES.get(node.name, []), node.args) if name]
        node.args = node.args[: len(node.args) - len(named)]
        node.kwargs = [nodes.Keyword(name, arg) for name, arg in named] + node.kwargs
        return node


class Accumulation(NodeTransformer):
    """An empty default for the old value of a set with a conflict."""

    def visit_Filter(self, node):
        node = self.generic_visit(node)
        empty = len(node.args) == 1 and isinstance(node.args[0], (nodes.List, nodes.Dict)) and not node.args[0].items
        return node.node if node.name == "default" and empty and isinstance(node.node, nodes.Name) else node


KINDS = [Spelling, Listing, Accumulation, Joining, Facts, Membership, Keywords]


def scalars(node, key=None):
    if isinstance(node, yaml.ScalarNode):
        if node.tag not in ("!unsafe", "!vault"):
            yield key, node
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from scalars(item, key)
    elif node is not None and node.tag != "!unsafe":
        for name, value in node.value:
            yield from scalars(name)
            yield from scalars(value, str(name.value))


def texts(path):
    """Lists a file's templates, with its conditions as templates too."""
    try:
        with open(path, encoding="utf-8") as file:
            content = file.read()
        if "/templates/" in path or path.endswith(".j2"):
            return [content]
        if not path.endswith((".yml", ".yaml")):
            return []
        found, seen = [], set()
        for document in yaml.compose_all(content):
            for key, node in scalars(document):
                if id(node) in seen:
                    continue
                seen.add(id(node))
                if "{{" in node.value or "{%" in node.value:
                    # Ansible takes a backslash for itself in a value's output tags, but not in its statements.
                    found.append(re.sub(r"(?s){{.*?}}", lambda tag: tag[0].replace("\\", "\\\\"), node.value))
                elif key in CONDITIONS and node.tag.endswith(":str"):
                    found.append("{{ " + node.value + " }}")
        return found
    except (UnicodeDecodeError, yaml.YAMLError):
        return []


def without_redirection(text):
    """Undoes what makes a task name its state in the source. The projects under state/ compare that on Ansible."""
    text = re.sub(r"\(\((\w+) ~ '/.varmigrate-source'\) \| realpath \| dirname\)", r"SOURCE<\1>", text)
    text = re.sub(r"\(SOURCE<playbook_dir> if ansible_connection .*? else \S+\)", "SOURCE<playbook_dir>", text)
    text = text.replace("chdir={{ SOURCE<playbook_dir> }} ", "")
    text = re.sub(r"\[SOURCE<playbook_dir>, \((.*?)\) \| string\] \| path_join", r"\1", text)
    forms = {text, text.replace("{{ SOURCE<playbook_dir> }}/", "")}
    return [re.sub(r"SOURCE<(\w+)>", r"\1", form) for form in forms]


def parse(text, kinds=()):
    try:
        tree = ENV.parse(text)
    except jinja2.TemplateSyntaxError:
        return text
    for kind in kinds:
        tree = kind().visit(tree)
    return repr(tree)


def outputs(text):
    """Gives the expressions of a text that has no statement."""
    if "{%" in text or parse(text) == text:
        return set()
    tree = ENV.parse(text)
    for kind in KINDS:
        tree = kind().visit(tree)
    return {repr(part) for output in tree.body for part in output.nodes if not isinstance(part, nodes.TemplateData)}


def count_expressions(text):
    try:
        tree = ENV.parse(text)
    except jinja2.TemplateSyntaxError:
        return 0
    outputs = [part for output in tree.find_all(nodes.Output) for part in output.nodes if not isinstance(part, nodes.TemplateData)]
    return len(outputs) + len(list(tree.find_all((nodes.If, nodes.For, nodes.Assign, nodes.ExprStmt))))


def main(original, compiled):
    report = {"expressions": 0, "same": 0, "kinds": collections.Counter(), "different": []}
    for folder, _, names in os.walk(original):
        for name in names:
            path = os.path.join(folder, name)
            twin = os.path.join(compiled, os.path.relpath(path, original))
            if os.path.islink(path) or "/.git" in path:
                continue
            after = [form for text in texts(twin) for form in without_redirection(text)]
            exact, loose = {parse(text) for text in after}, {parse(text, KINDS): text for text in after}
            for text in texts(path):
                report["expressions"] += count_expressions(text)
                match = loose.get(parse(text, KINDS))
                if parse(text) in exact:
                    report["same"] += 1
                elif match is not None:
                    for kind in KINDS:
                        others = [other for other in KINDS if other is not kind]
                        if parse(text, others) != parse(match, others):
                            report["kinds"][kind.__name__] += 1
                elif "=" in text and outputs(text) and outputs(text) <= set().union(*map(outputs, after)):
                    report["kinds"]["KeyValue"] += 1  # several arguments of set_fact, taken apart
                else:
                    report["different"].append(os.path.relpath(path, original) + ": " + text[:300])
    json.dump(report, sys.stdout)


main(*sys.argv[1:])
