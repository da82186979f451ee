// Package argo tests the built program against the template engine and validator of Argo Workflows.
//
//	go test -count=1 -v ./argo                                  # logs the figures
//	go test -count=1 ./argo -run Generated -conditions 50000 -seed 7
//	go test -count=1 -v ./argo -run Rewrite -corpus /some/manifests
package argo
