{% from "map.jinja" import settings with context %}
{% import_yaml "defaults.yaml" as defaults %}
{% load_yaml as extra %}
port: {{ salt['pillar.get']('port', 80) }}
{% endload %}
