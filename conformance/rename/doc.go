// Package rename checks that real Ansible prints the same before and after a rename.
package rename
