# Each variable whose name starts with p_ is a probe, and must be certain. One that starts with maybe_ may be in doubt.
# One that starts with unordered_ must be in doubt.
- hosts: all
  gather_facts: false
  vars:
    base: 80
    half: 0.5
    nothing: null
    flag: true
    word: abc
    digits: "12"
    listed: "[1, 2]"
    truth: "True"
    condition: base == 1
    letters: [c, a, b]
    others: [b, d, a]
    mixed: [B, b]
    partial: {good: 1, bad: "{{ missing }}"}
    nested: {port: "{{ base + 1 }}", same: "{{ base }}"}

    p_sum: "{{ base + 1 }}"
    p_lone: "{{ base }}"
    p_lone_float: "{{half}}"
    p_lone_newline: "{{ base }}\n"
    p_lone_twice: "{{ p_lone }}"
    p_lone_marked: "{{- base }}"
    p_parenthesis: "{{ (base) }}"
    p_lone_none: "{{ nothing }}"
    p_none_twice: "{{ p_lone_none }}"
    p_none: "{{ nothing | default(1) }}"
    p_none_in_text: "a{{ nothing }}b"
    p_empty: "{% if not flag %}x{% endif %}"
    maybe_no_else: "{{ 'x' if not flag }}"
    maybe_no_else_default: "{{ ('x' if not flag) | default('D') }}"
    p_bool: "{{ base > 1 }}"
    p_bool_text: "{% if flag %}True{% endif %}"
    p_bool_lower: "{% if flag %}true{% endif %}"
    p_bool_variable: "{{ truth }}"
    p_bool_string: "{{ flag | string }}"
    p_bool_of_none: "{{ [nothing | bool] }}"
    p_digits: "{{ digits }}"
    p_int: "{{ digits | int }}"
    p_list: "{{ [base, nothing, half, word] }}"
    p_list_text: "[{{ base }}, 2]"
    p_list_variable: "{{ listed }}"
    p_list_lines: "[\n{% for i in letters %}\n  '{{ i }}', # one\n{% endfor %}\n]\n"
    p_json_text: '{"a": {{ base }}, "b": null, "c": true}'
    p_section: "[{{ word }}]"
    p_address: "[::1]:{{ base }}"
    p_added_text: "[1] + {{ [2] }}"
    p_quoted: "'{{ word }}'"
    p_to_json: "{{ letters | to_json }}"
    p_to_json_again: "{{ p_to_json }}"
    p_to_json_spaced: "{{ letters | to_json }} "
    p_string: "{{ letters | string }}"
    p_concat: "{{ '[' ~ base ~ ']' }}"
    maybe_trimmed: "{{ letters | to_json | trim }}"
    p_member: "{{ nested.same }}"
    p_nested: "{{ nested }}"
    p_pairs: "{{ letters | zip(others) | list }}"
    p_partial: "{{ partial.good | default('D') }}"
    p_partial_defined: "{{ partial is defined }}"
    maybe_filtered: "{{ missing | lower | default('D') }}"
    maybe_is_none: "{{ missing is none }}"
    maybe_type: "{{ word | type_debug }}"
    maybe_keys: "{{ nested.keys() + [1] }}"
    maybe_first_key: "{{ nested.keys()[0] }}"
    maybe_range: "{{ range(3) }}"
    maybe_hostvars: "{{ hostvars[inventory_hostname].needy | default('D') }}"
    p_fact_yes: "{{ [fact_yes, fact_sum, fact_lone, fact_list] }}"
    p_fact_number: "{{ fact_lone }}"
    maybe_fact_json: "{{ fact_json }}"
    p_condition: "{{ conditional | default('skipped') }}"

    maybe_delimiters: "#jinja2:variable_start_string:'[%',variable_end_string:'%]'\n[% base %] {{ base }}"
    p_own_tags: "#jinja2:variable_start_string:'<<', variable_end_string:'>>'\nport << base >>"
    p_own_blocks: "#jinja2:block_start_string:'<%',block_end_string:'%>'\n<% if flag %>\na{{ word }}<% endif %>"
    p_untrimmed: "#jinja2: trim_blocks: False\n{% if flag %}\na\n{% endif %}\nb{# c #}\nd\n"
    p_lstripped: "#jinja2:lstrip_blocks:True\n  {% if flag %}\n  {% if flag %}\n a\n  {%+ endif %}\n\t{% endif %}\nb"
    p_header_number: "#jinja2:trim_blocks:True\n{{ base }}"
    p_header_alone: "#jinja2:trim_blocks:True\nplain"

    unordered_union: "{{ letters | union(others) }}"
    unordered_first: "{{ letters | intersect(others) | first }}"
    unordered_read: "{{ unordered_union | join(',') }}"
    unordered_wrapped: "{{ [unordered_union[0]] | union(['z']) }}"
    unordered_wrapped_sorted: "{{ unordered_wrapped | sort }}"
    unordered_case: "{{ mixed | union(others) | sort }}"
    unordered_loop: "{% for i in letters | symmetric_difference(others) %}{{ i }}{% endfor %}"
    p_sorted: "{{ letters | union(others) | sort }}"
    p_sorted_later: "{{ unordered_union | reject('eq', 'a') | sort | join }}"
    p_sorted_fact: "{{ fact_union | sort }}"
    p_counted: "{{ unordered_union | length }}"
    p_among: "{{ 'a' in letters | intersect(others) }}"
    p_single: "{{ letters | difference(others) }}"
    p_unhashable: "{{ [{'b': 1}] | union([{'a': 1}]) }}"
  tasks:
    - set_fact:
        fact_yes: "yes"
        fact_sum: "{{ base + 1 }}"
        fact_lone: "{{ base }}"
        fact_list: "[{{ base }}]"
        fact_json: "{{ letters | to_json }}"
        fact_union: "{{ letters | union(others) }}"
    - set_fact: {conditional: ran}
      when: "{{ condition }}"
