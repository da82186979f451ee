package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/ansiblecfg"
)

const environmentIgnored = "Not following %s from the environment, so that the result is the same on every machine."

// noteEnvironment names the variables that override ansible.cfg, if any are set. It never prints their values.
func noteEnvironment(format string) {
	if names := ansiblecfg.SetVariables(); len(names) > 0 {
		fmt.Fprintf(os.Stderr, format+"\n", strings.Join(names, ", "))
	}
}
