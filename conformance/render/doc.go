// Package render compares the files that render gives with those that Ansible's template module writes.
package render
