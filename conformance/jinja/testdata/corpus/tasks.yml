- name: Install {{ package | default('nginx') }}
  package:
    name: "{{ packages | selectattr('wanted') | map(attribute='name') | list }}"
    state: >-
      {% if upgrade | bool -%} latest {%- else -%} present {%- endif %}
  when:
    - packages is defined
    - not (skip | default(false)) or 1 < count <= 3
- debug:
    msg: "{{ unclosed"
