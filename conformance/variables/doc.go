// Package variables compares the values that explain gives with those of the real ansible-playbook.
package variables
