package projects

import (
	"slices"
	"strings"
)

var hosts = []string{"h1", "h2"}

func (g *generator) inventories() {
	g.groups = strings.Fields("web db Zone app_1 app_10 edge")
	g.shuffle(g.groups)
	g.groups = g.groups[:2+g.random.IntN(4)]
	for i := range 1 + g.random.IntN(2) {
		dir := g.unique("inv")
		file := dir + "/" + g.inventory(dir+"/", "hosts", i == 0)
		if g.chance(35) {
			file = dir
			g.inventory(dir+"/", g.pick("extra", "more"), false)
		}
		g.Args = append(g.Args, "-i", file)
		g.varsFolders(dir)
	}
}

// A section is what one inventory file says of one group.
type section struct {
	name     string
	hosts    []string
	children []string
	vars     lines
}

// inventory writes an inventory, and returns its file's name. The first one defines all that conditions and templates
// need.
func (g *generator) inventory(dir, name string, first bool) string {
	all := section{name: "all", hosts: hosts, vars: g.vars(3)}
	if first {
		all.vars = append(
			slices.DeleteFunc(all.vars, func(line string) bool { return line[0] == 'y' }),
			"y: "+g.value("y"),
			`ansible_connection: "local"`,
			`flavour: "`+g.pick("red", "blue")+`"`,
			"enabled: "+g.pick("True", "False"),
		)
	}
	sections := []section{all}
	for i, group := range g.groups {
		s := section{name: group, vars: g.vars(2)}
		for _, host := range hosts {
			if g.chance(40) {
				s.hosts = append(s.hosts, host)
			}
		}
		for _, child := range g.groups[i+1:] {
			if g.chance(20) {
				s.children = append(s.children, child)
			}
		}
		if g.chance(25) {
			s.vars = append(s.vars, "ansible_group_priority: "+g.pick("0", "2", "10"))
		}
		if g.chance(25) {
			s.vars = append(s.vars, g.pick(`flavour: "red"`, `flavour: "blue"`, "enabled: True", "enabled: False"))
		}
		sections = append(sections, s)
	}
	g.random.Shuffle(len(sections), func(i, j int) { sections[i], sections[j] = sections[j], sections[i] })
	render := g.iniSection
	extension := g.pick("", ".ini")
	if g.chance(50) {
		render = g.yamlSection
		extension = ".yml"
	}
	var text lines
	for _, s := range sections {
		text = append(text, render(s)...)
	}
	g.write(dir+name+extension, text)
	return name + extension
}

func (g *generator) hostVars() lines {
	if g.chance(30) {
		return g.vars(1)
	}
	return nil
}

func (g *generator) iniSection(s section) lines {
	out := lines{"[" + s.name + "]"}
	for _, host := range s.hosts {
		for _, line := range g.hostVars() {
			host += " " + strings.Replace(line, ": ", "='", 1) + "'"
		}
		out = append(out, host)
	}
	out = append(append(out, "["+s.name+":children]"), s.children...)
	out = append(out, "["+s.name+":vars]")
	for _, line := range s.vars {
		out = append(out, strings.Replace(line, ": ", "=", 1))
	}
	return out
}

func (g *generator) yamlSection(s section) lines {
	var members, children lines
	for _, host := range s.hosts {
		members = append(members, append(g.hostVars(), "in_yaml: true").under(host)...)
	}
	for _, child := range s.children {
		children = append(children, child+":")
	}
	if body := slices.Concat(members.under("hosts"), children.under("children"), s.vars.under("vars")); body != nil {
		return body.under(s.name)
	}
	return lines{s.name + ":"}
}

// varsFolders writes group_vars and host_vars in a folder.
func (g *generator) varsFolders(dir string) {
	for _, group := range append([]string{"all", "ungrouped", "made"}, g.groups...) {
		g.varsEntry(dir+"/group_vars/"+group, g.vars(1))
	}
	for _, host := range hosts {
		g.varsEntry(dir+"/host_vars/"+host, g.hostVars())
	}
}

func (g *generator) varsEntry(path string, vars lines) {
	switch {
	case vars == nil:
		return
	case g.chance(25):
		g.write(path+"/b.yml", vars)
		g.write(path+"/"+g.pick("a.yml", "c", "C.yaml", "sub/z.yml", "z.txt", ".z.yml"), g.someVars())
	default:
		g.write(path+g.pick("", ".yml", ".yml"), vars)
	}
	if g.chance(15) {
		g.write(path+".yaml", g.someVars()) // never read
	}
}
