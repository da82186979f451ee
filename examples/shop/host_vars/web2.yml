# The metrics agent has the usual port on this host.
port: 9090
