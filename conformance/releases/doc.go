// Package releases compares explain with several releases of ansible-core, on what they do differently.
package releases
