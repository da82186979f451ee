package projects

import "slices"

// A place holds the folders in which a list of tasks finds files.
type place struct{ tasks, vars, templates string }

// tasks returns a few tasks, of which the last is a probe.
func (g *generator) tasks(at place) lines {
	var out lines
	for range g.random.IntN(3) {
		out = append(out, g.task(at)...)
	}
	if g.varied && g.chance(45) {
		out = append(out, g.variedTasks(at)...)
	}
	return append(out, g.probe(g.unique("probe"))...)
}

func (g *generator) probe(name string) lines {
	var vars lines
	if g.chance(40) {
		vars = g.vars(1)
	}
	message := lines{"probe: " + name, `value: "{{ x | default('` + Undefined + `') }}"`}
	return item("name: "+name, message.under("msg").under("debug"), vars.under("vars"))
}

func (g *generator) condition(percent int) lines {
	if !g.chance(percent) {
		return nil
	}
	return lines{"when: " + g.pick("enabled", "not enabled", "false", "flavour == 'red'", "inventory_hostname == 'h1'",
		`"'`+g.pick(g.groups...)+`' in group_names"`, "x is defined", "x is not defined", "[y is defined, enabled | bool]")}
}

func (g *generator) task(at place) lines {
	switch roll := g.random.IntN(100); {
	case roll < g.density/2+6:
		return g.setFact()
	case roll < g.density+8:
		return item(g.pick("include_vars", "ansible.builtin.include_vars")+`: "`+g.varsFile(at.vars)+`"`, g.condition(30))
	case roll < g.density+10:
		return item("group_by: key=made")
	case g.budget <= 0 || roll >= 90:
		return g.probe(g.unique("probe"))
	case g.chance(50):
		return g.roleTask()
	case g.chance(35):
		g.budget--
		return item("name: "+g.unique("block"), g.vars(2).under("vars"), g.condition(20), g.tasks(at).under("block"))
	}
	return g.fileTask(at)
}

func (g *generator) setFact() lines {
	switch g.random.IntN(7) {
	case 0:
		return item("set_fact: "+g.pick("x", "y")+"="+g.unique("v"), g.condition(30))
	case 1:
		return item("set_fact:", lines{`  x: "{{ [x | default('none'), '` + g.unique("v") + `'] }}"`}, g.condition(30))
	case 2:
		return item(
			"set_fact:",
			lines{
				`  y: "{{ y }}+{{ item }}"`,
				g.pick("loop: [a, b]", "with_items: [a, [b]]", "loop: []", `loop: "{{ group_names }}"`),
			},
			g.condition(30),
		)
	}
	body := g.someVars().under("set_fact")
	return item(body[0], body[1:], g.condition(30))
}

func (g *generator) fileTask(at place) lines {
	g.budget--
	name := g.unique("tasks") + ".yml"
	g.write(at.tasks+"/"+name, g.tasks(at))
	shared := slices.Concat(g.vars(1).under("vars"), g.condition(20))
	switch {
	case g.chance(45):
		return item("import_tasks: "+name, shared)
	case g.chance(25):
		return item("include_tasks:", lines{"  file: " + name}, g.apply(), shared)
	case g.chance(15):
		return item(`include_tasks: "{{ item }}"`, lines{"loop: [" + name + "]"}, shared)
	}
	return item("include_tasks: "+name, shared)
}

func (g *generator) apply() lines { return g.someVars().under("vars").under("apply").under("")[1:] }

func (g *generator) roleTask() lines {
	name := g.role()
	action := g.pick("import_role", "include_role")
	args := lines{"name: " + name}
	if g.chance(35) {
		args = append(args, "public: "+g.pick("true", "true", "false"))
	}
	for _, folder := range []string{"vars", "defaults"} {
		if g.chance(8) {
			file := g.unique("other")
			g.write("roles/"+name+"/"+folder+"/"+file+".yml", g.someVars())
			args = append(args, folder+"_from: "+file)
		}
	}
	body := args.under(action)
	if action == "include_role" && g.chance(15) {
		body = append(body, g.apply()...)
	}
	return item(body[0], body[1:], g.vars(1).under("vars"), g.condition(20))
}
