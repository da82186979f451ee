apiVersion: v2
name: escapes
version: 0.1.0
