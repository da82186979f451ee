// Package hiera compares explain and the Hiera rules with real Puppet, which must be installed: apt-get install
// puppet-agent.
package hiera
