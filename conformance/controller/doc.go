// Package controller runs manifests on the controller of Argo Workflows, before and after the built program
// rewrites them, and measures what an expr tag costs that controller.
//
//	go test -count=1 -v ./controller
//	go test ./controller -run '^$' -bench . -benchtime 5x
package controller
