"""Prints the installed ansible-core's keywords, module options and settings as JSON."""
import importlib
import json
import pathlib

import yaml

import ansible
from ansible.playbook.block import Block
from ansible.playbook.handler import Handler
from ansible.playbook.loop_control import LoopControl
from ansible.playbook.play import Play
from ansible.playbook.role.include import RoleInclude
from ansible.playbook.task import Task

MODULES = """set_fact include_vars add_host group_by setup gather_facts set_stats include_role import_role
include_tasks import_tasks validate_argument_spec fail assert""".split()

# These name the module or role, or stand for with_X, async and a module's free-form arguments.
NOT_WRITTEN = {"action", "role", "loop_with", "async_val", "key_value", "free-form", "free_form"}


def options(module):
    return yaml.safe_load(importlib.import_module("ansible.modules." + module).DOCUMENTATION)["options"]


def spellings(module):
    names = [name for key, option in options(module).items() for name in [key, *option.get("aliases", [])]]
    return sorted(set(names) - NOT_WRITTEN)


classes = dict(task=Task, handler=Handler, block=Block, play=Play, role=RoleInclude, loop_control=LoopControl)
keywords = {place: sorted(set(kind.fattributes) - NOT_WRITTEN) for place, kind in classes.items()}
keywords["meta"] = options("meta")["free_form"]["choices"]
settings = yaml.safe_load((pathlib.Path(ansible.__file__).parent / "config" / "base.yml").read_text())
print(json.dumps({
    "keywords": keywords,
    "options": {module: spellings(module) for module in MODULES},
    "settings": {name: [entry["name"] for entry in setting.get("env") or []] for name, setting in settings.items()},
}))
