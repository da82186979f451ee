// Package whitespace checks the whitespace fix on real Jinja2, and the reading of headers on real Ansible.
package whitespace
