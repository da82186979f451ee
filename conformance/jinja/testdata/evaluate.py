"""Answers each line {"expr", "vars"} with what Ansible makes of it as a bare expression.

The answer is {"value"}, {"error"} or, if the text does not parse, {"syntax"}.
With --excuses it is {"excuse"}: the accepted difference that the expression meets, if any.
"""

import json
import resource
import sys
import warnings

from ansible._internal._templating._engine import TemplateEngine, TemplateOptions
from ansible._internal._templating._jinja_bits import AnsibleTemplateExpression
from ansible._internal._templating._utils import TemplateContext
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar, trust_as_template
from ansible.utils.display import Display
from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.environment import TemplateExpression
from jinja2.parser import Parser

SET_FILTERS = {"union", "intersect", "difference", "symmetric_difference"}
JINJA = Environment()
TEMPLAR = Templar()


def parse(text):
    parser = Parser(JINJA, text, state="variable")
    tree = parser.parse_expression()
    if not parser.stream.eos:
        parser.fail("text after the expression")
    return tree


def evaluate(text, variables):
    try:
        parse(text)
    except TemplateSyntaxError as error:
        return json.dumps({"syntax": str(error)})
    TEMPLAR.available_variables = variables
    try:
        value = TEMPLAR.evaluate_expression(trust_as_template(text), escape_backslashes=False)
        return json.dumps({"value": value}, allow_nan=False)
    except Exception as error:
        return json.dumps({"error": str(error) or type(error).__name__})


def types_within(value):
    found = set()
    if isinstance(value, bool):
        found.add("boolean")
    elif isinstance(value, (int, float)):
        found.add("wide" if isinstance(value, int) and not -(2**63) <= value < 2**63 else "number")
    elif isinstance(value, (list, tuple, dict)):
        found.add("tuple" if isinstance(value, tuple) else "list" if isinstance(value, list) else "dict")
        for member in [*value, *value.values()] if isinstance(value, dict) else value:
            found |= types_within(member)
    return found


def excuse(text, variables):
    engine = TemplateEngine(variables=variables)

    def types_of(node):
        assignment = nodes.Template([nodes.Assign(nodes.Name("result", "store"), node, lineno=1)], lineno=1)
        with TemplateContext(template_value=text, templar=engine, options=TemplateOptions.DEFAULT):
            try:
                template = engine.environment.from_string(assignment.set_environment(engine.environment))
                return types_within(AnsibleTemplateExpression(TemplateExpression(template, False))(variables))
            except Exception:
                return set()

    tree = parse(text)
    parts = [tree, *tree.find_all(nodes.Expr)]
    hidden = {id(part.node) for part in parts if isinstance(part, nodes.Filter) and part.name in ("sort", "length")}
    for part in parts:
        if "wide" in types_of(part):
            return "an integer beyond 64 bits"
        if isinstance(part, nodes.Filter) and part.name in SET_FILTERS and id(part) not in hidden:
            return "the order of a set filter"
        if isinstance(part, nodes.Compare):
            sides = [part.expr, *(operand.expr for operand in part.ops)]
            for left, right in zip(map(types_of, sides), map(types_of, sides[1:])):
                for a, b in ("boolean", "number"), ("tuple", "list"):
                    if a in left and b in right or b in left and a in right:
                        return f"a {a} compared with a {b}"
    return ""


def main():
    # A generated repetition can ask for any amount of memory.
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    warnings.simplefilter("ignore")
    Display.deprecated = Display.warning = lambda *args, **kwargs: None
    init_plugin_loader()
    for line in sys.stdin:
        case = json.loads(line)
        if "--excuses" in sys.argv:
            print(json.dumps({"excuse": excuse(case["expr"], case["vars"])}))
        else:
            print(evaluate(case["expr"], case["vars"]))


main()
