"""Prints what internal/tools/readyaml prints, by Ansible's way of reading: JSON first, and then PyYAML with libyaml."""
import json
import sys

import yaml


def tree(node):
    if isinstance(node, yaml.SequenceNode):
        return "[" + " ".join(tree(item) for item in node.value) + "]"
    if isinstance(node, yaml.MappingNode):
        return "{" + " ".join(tree(part) for pair in node.value for part in pair) + "}"
    return f"{len(node.value.encode())}:{node.value}"


def read(path):
    try:
        with open(path, encoding="utf-8", newline="") as file:
            text = file.read()
        trees = [tree(root) for root in yaml.compose_all(text, yaml.CSafeLoader)]
    except (yaml.YAMLError, UnicodeError, RecursionError) as error:
        return {"Error": str(error)}
    try:
        return {"Trees": trees, "Values": [repr(json.loads(text))]}
    except ValueError:
        pass
    try:
        return {"Trees": trees, "Values": [repr(value) for value in yaml.load_all(text, yaml.CSafeLoader)]}
    except (yaml.YAMLError, ValueError):
        return {"Trees": trees}


for line in sys.stdin:
    print(json.dumps(read(line.rstrip("\n"))))
