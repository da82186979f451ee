// Package jinja tests the built program against ansible-core and the Jinja2 that it uses.
//
//	go test -count=1 -v ./jinja                                    # logs the figures
//	go test -count=1 -v ./jinja -run Generated -expressions 100000 -seed 7
//	go test -count=1 -v ./jinja -run Corpus -corpus /some/roles
package jinja
