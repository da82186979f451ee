"""Prints recorded.json: what ansible-core makes of the inventory in site/. Run it here with Ansible's Python."""
import json

from ansible.inventory.helpers import sort_groups
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.inventory.ini import InventoryModule
from ansible.plugins.loader import init_plugin_loader
from ansible._internal._datatag._tags import Origin

PATTERNS = """web db:web db,&cache web:!moved !web:&db web[0] web[-1] web[1:2] web[5:] web[2:0] web*.com web-?1 web-[!a]*
~(db|j)\\d ~(?!w|a|l|s|c|b|u|d)\\w+$ fe80::2 localhost ungrouped nothing one,listed back:&moved""".split()
LITERALS = r"""5|-5|+ 5|007|00|0x1F|0o17|0b11|1_000|1__0|1.10|1e3|1e-7|.5|5.|01.5|1e22|1.2.3|123456789012345678901234567890
True|true|None|Nonesuch|yes||'a' "b"|'a\n\x41\101\q'|r'a\n'|b'a'|'''a'b'''|'a|'\xZ'|1,2|a,b|(1)|(1,)|()|[]|{}|[1,]|[,]|{1}
{'a': [1, {'b': None}]}|{a: 1}|{{ x }}|"{{ x }}"|[1, x]|5 # c|#fff|1+2|1:30|2024-01-02|--5|-True|0644|10.0.0.1|5 6"""

init_plugin_loader()
inventory = InventoryManager(DataLoader(), ["site", "listed:24, moved,"])
ini = InventoryModule()
ini._origin = Origin(description="literal")
parts = {
    "Hosts": [{
        "Name": host.name,
        "Groups": [g.name for g in sort_groups(host.get_groups())],
        "Vars": {k: v for k, v in host.vars.items() if not k.startswith("inventory_")},
    } for host in inventory.hosts.values()],
    "Groups": [{"Name": g.name, "Depth": g.depth, "Priority": g.priority, "Vars": g.vars} for g in inventory.groups.values()],
    "Patterns": [{"Text": p, "Hosts": [h.name for h in inventory.get_hosts(p)]} for p in PATTERNS],
    "Literals": [{"Text": text, "Value": ini._parse_value(text), "Float": isinstance(ini._parse_value(text), float)}
                 for text in LITERALS.replace("\n", "|").split("|")],
}
print("{" + ",\n".join('"%s": [\n%s]' % (k, ",\n".join(map(json.dumps, v))) for k, v in parts.items()) + "}")
