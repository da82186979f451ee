// Package scoped runs migrated and compiled projects on the real ansible-playbook.
package scoped
