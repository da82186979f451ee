// Package lint runs fixed projects on real Ansible, the hooks under real pre-commit, and SARIF through its schema.
package lint
