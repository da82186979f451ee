// Package helm tests the migration of charts against real Helm, which it finds through VARMIGRATE_HELM or on PATH.
package helm
