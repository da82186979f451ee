# Written by varmigrate compile, for a set with a knockout_prefix.
from collections.abc import Mapping, Sequence


def is_list(value):
    return isinstance(value, Sequence) and not isinstance(value, (str, bytes))


def knockout(old, added, prefix):
    def is_marker(value):
        return isinstance(value, str) and value.startswith(prefix)

    if is_list(added):
        markers = [item for item in added if is_marker(item)]
        gone = markers + [marker[len(prefix):] for marker in markers]
        return [item for item in list(old) + list(added) if item not in gone]
    merged = dict(old)
    for key, value in added.items():
        below = merged.get(key)
        if is_marker(key):
            merged.pop(key[len(prefix):], None)
        elif is_list(value):
            merged[key] = knockout(below if is_list(below) else [], value, prefix)
        elif isinstance(value, Mapping):
            merged[key] = knockout(below if isinstance(below, Mapping) else {}, value, prefix)
        else:
            merged[key] = value
    return merged


class FilterModule:
    def filters(self):
        return {"varmigrate_knockout": knockout}
