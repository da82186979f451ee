// Package integrations runs the steps of the GitHub action and the GitLab template against local stand-ins for the
// services, and checks them with actionlint and ShellCheck.
package integrations
