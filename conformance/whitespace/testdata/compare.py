"""Reads pairs of templates as JSON, and prints those whose second does not give, under every setting, what the first gives under its own."""

import json
import sys

import jinja2

SETTINGS = {"default": (False, False), "trim": (True, False), "lstrip": (False, True), "both": (True, True)}
ENVIRONMENTS = {
    name: jinja2.Environment(trim_blocks=trim, lstrip_blocks=lstrip, extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
    for name, (trim, lstrip) in SETTINGS.items()
}
EMPTY_OUTPUT = [("variable_begin", ""), ("string", ""), ("variable_end", "")]


def tokens(environment, text):
    """Gives the tokens that the parser sees, without the marks of the delimiters or an output of nothing."""
    found = []
    for token in environment.lexer.tokenize(text):
        found.append((token.type, "" if token.type.endswith(("_begin", "_end")) else token.value))
        if found[-3:] == EMPTY_OUTPUT:
            del found[-3:]
        if len(found) > 1 and found[-1][0] == found[-2][0] == "data":
            found[-2:] = [("data", found[-2][1] + found[-1][1])]
    return [token for token in found if token != ("data", "")]


def outcome(setting, text, variables):
    environment = ENVIRONMENTS[setting]
    return tokens(environment, text), None if variables is None else environment.from_string(text).render(variables)


different = []
for pair in json.load(sys.stdin):
    want = outcome(pair["Intended"], pair["Before"], pair["Vars"])
    failing = [setting for setting in SETTINGS if outcome(setting, pair["After"], pair["Vars"]) != want]
    if failing:
        different.append(f"{pair['Name']}, written for {pair['Intended']}, differs under {failing}: {pair['Before'][:300]!r} became {pair['After'][:300]!r}")
json.dump(different, sys.stdout)
