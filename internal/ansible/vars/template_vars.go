package vars

import (
	"cmp"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// templateVarsOf gives the variables that Ansible adds while it renders a file.
func (c *Context) templateVarsOf(src, found, dest string) *jinja.Mapping {
	given := &jinja.Mapping{}
	if c.templateVars != nil {
		given = c.templateVars.Clone()
	}
	given.Set("template_path", src)
	given.Set("template_fullpath", found)
	given.Set("template_destpath", nil)
	if dest != "" {
		given.Set("template_destpath", dest)
	}
	for _, name := range []string{"template_host", "template_uid", "template_mtime", "template_run_date"} {
		given.Set(name, jinja.Live(func() any { return unknown("%s is known only at run time", name) }))
	}
	given.Set("ansible_managed", jinja.Live(func() any { return c.ansibleManaged(src) }))
	return given
}

func (c *Context) ansibleManaged(src string) any {
	if c.world.Release.Has(release.OwnAnsibleManaged) {
		if own := (environment{Context: c}).resolve("ansible_managed", nil); own.Winner != nil && !own.Winner.Guess {
			return c.world.use(own)
		}
	}
	text := strings.ReplaceAll(cmp.Or(c.world.Config.AnsibleManaged, "Ansible managed"), "{file}", src)
	if strings.ContainsAny(text, "{%") { // the host, the owner or the time of the file
		return unknown("ansible_managed is known only at run time")
	}
	return text
}

// withTemplateVars lays some variables over all others, until the function that it returns is called.
func (c *Context) withTemplateVars(given *jinja.Mapping) func() {
	outer := c.templateVars
	known := c.known
	c.templateVars = given
	c.known = nil // any variable may read the new ones
	return func() {
		c.templateVars = outer
		c.known = known
	}
}

// inTemplateVars reports whether a name is one of those. A scope of its own, as in role.port, passes them by.
func (c *Context) inTemplateVars(name string, chain []scoped.Source) bool {
	if c.templateVars == nil || !c.templateVars.Has(name) {
		return false
	}
	return len(chain) == 0 || chain[0] == scoped.Source{} || name == "ansible_managed" ||
		strings.HasPrefix(name, "template_")
}
