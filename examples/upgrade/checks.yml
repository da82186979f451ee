- name: Check the port
  assert:
    that: http_port is number and "http_port > 0"
