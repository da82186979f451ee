package main

import (
	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/ansible"
	core "github.com/varmigrate/varmigrate/internal/ansible/release"
)

// repeated is a flag that may be given several times. Unlike cli's own, it does not split at commas, which JSON and
// host lists hold.
type repeated []string

func (r *repeated) Set(value string) error {
	*r = append(*r, value)
	return nil
}

func (*repeated) String() string { return "" }

func (r *repeated) Get() any { return []string(*r) }

// ansibleFlags are those of every command that reads an Ansible project.
func ansibleFlags() []cli.Flag {
	return []cli.Flag{
		&cli.GenericFlag{
			Name:    "inventory",
			Aliases: []string{"i"},
			Value:   new(repeated),
			Usage:   "an inventory `SOURCE`, as for ansible-playbook; may be repeated",
		},
		&cli.GenericFlag{
			Name:    "extra-vars",
			Aliases: []string{"e"},
			Value:   new(repeated),
			Usage:   "extra `VARS` as key=value, JSON or @FILE; may be repeated",
		},
		&cli.StringFlag{
			Name:        "ansible-version",
			Usage:       "follow the rules of ansible-core `RELEASE`, such as 2.17 or 2.16.3",
			DefaultText: core.Default.String(),
			Validator: func(version string) error {
				_, err := core.Parse(version)
				return err
			},
		},
	}
}

func ansibleOptions(c *cli.Command) ansible.Options {
	inventories, _ := c.Value("inventory").([]string)
	extraVars, _ := c.Value("extra-vars").([]string)
	return ansible.Options{Inventories: inventories, ExtraVars: extraVars, Version: c.String("ansible-version")}
}
