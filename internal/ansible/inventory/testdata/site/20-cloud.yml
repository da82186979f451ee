all:
  hosts:
    alone:
  children:
    db:
      hosts: &shared
        db[1:2]:2200: {role: primary}
        moved: {a: 3}
      vars: {text: from yaml}
    cache:
      hosts: *shared
      vars: {ansible_group_priority: 9}
      children: web
one:
  hosts: single
