alerts:
  - name: busy database
    condition: cpu > 90 && host =~ '^db'
  - name: large order
    condition: price * quantity > 1000
  - name: maintenance flag
    condition: flags & 4 != 0
