// Package lint runs fixed projects on real Ansible, fixed scripts in real shells, the hooks under real pre-commit,
// and SARIF through its schema.
package lint
