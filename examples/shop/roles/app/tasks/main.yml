- name: Configure the app
  template:
    src: app.conf.j2
    dest: /etc/app.conf
- name: Install the certificate
  command: install-certificate
  when: port == 8443
