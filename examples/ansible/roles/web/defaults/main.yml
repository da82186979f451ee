http_port: 80
url: "http://{{ inventory_hostname }}:{{ http_port }}"
