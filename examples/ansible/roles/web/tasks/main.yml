- name: Show the address
  debug:
    msg: "{{ url }}"
  when: "{{ http_port | int > 1024 }}"
