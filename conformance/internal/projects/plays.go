package projects

import "slices"

func (g *generator) playbooks() {
	g.varsFolders(".")
	site := g.play(".")
	switch {
	case g.chance(25):
		site = append(site, g.play(".")...)
	case g.chance(25):
		g.varsFolders("plays")
		g.write("plays/more.yml", g.play("plays"))
		site = append(site, item("import_playbook: plays/more.yml", g.vars(1).under("vars"))...)
	}
	g.write(Playbook, site)
}

func (g *generator) play(dir string) lines {
	at := place{tasks: dir, vars: dir + "/vars", templates: dir + "/templates"}
	pattern := "all"
	if g.chance(15) {
		pattern = g.pick("h1", "h2,"+g.groups[0], "all:!h1", "h*")
	}
	parts := []lines{{"gather_facts: false"}, g.vars(1).under("vars"), g.varsFiles(dir).under("vars_files")}
	if g.chance(40) {
		parts = append(parts, g.tasks(at).under("pre_tasks"))
	}
	var roles lines
	for range g.random.IntN(3) {
		roles = append(roles, g.roleEntry()...)
	}
	tasks := g.tasks(at)
	if g.chance(15) {
		name := g.unique("probe")
		tasks = append(item("debug: {msg: notifying}", lines{"changed_when: true", "notify: " + name}), tasks...)
		parts = append(parts, g.probe(name).under("handlers"))
	}
	parts = append(parts, roles.under("roles"), tasks.under("tasks"))
	if g.chance(20) {
		parts = append(parts, g.tasks(at).under("post_tasks"))
	}
	return item("hosts: "+pattern, parts...)
}

func (g *generator) varsFiles(dir string) lines {
	var entries lines
	for range 2 {
		if g.chance(g.density) {
			name := g.varsFile(dir + "/vars")
			entries = append(entries, "- "+g.pick(`"vars/`+name+`"`, `["vars/missing.yml", "vars/`+name+`"]`))
		}
	}
	return entries
}

// varsFile writes a file of variables, or one for each flavour, and returns the name to load.
func (g *generator) varsFile(dir string) string {
	name := g.unique("vars")
	if g.chance(30) {
		g.write(dir+"/"+name+"-red.yml", g.someVars())
		g.write(dir+"/"+name+"-blue.yml", g.someVars())
		return name + "-{{ flavour }}.yml"
	}
	g.write(dir+"/"+name+".yml", g.someVars())
	return name + ".yml"
}

// roleEntry returns an item of a play's roles or of a role's dependencies.
func (g *generator) roleEntry() lines {
	var parameters lines
	if g.chance(50) {
		parameters = g.vars(1)
	}
	return item("role: "+g.role(), parameters, g.vars(1).under("vars"), g.condition(12))
}

// role writes a new role, or takes a finished one, and returns its name.
func (g *generator) role() string {
	if len(g.roles) > 0 && g.chance(12) {
		return g.pick(g.roles...)
	}
	g.budget--
	name := g.unique("role")
	dir := "roles/" + name
	g.write(dir+"/defaults/"+g.pick("main.yml", "main.yml", "main/a.yml"), g.vars(4))
	g.write(dir+"/vars/"+g.pick("main.yml", "main.yaml", "main/a.yml"), g.vars(1))
	var dependencies, meta lines
	for g.budget > 0 && g.chance(28) && len(dependencies) < 4 {
		dependencies = append(dependencies, g.roleEntry()...)
	}
	if g.chance(10) {
		meta = lines{"allow_duplicates: true"}
	}
	g.write(dir+"/meta/main.yml", slices.Concat(meta, dependencies.under("dependencies")))
	at := place{tasks: dir + "/tasks", vars: dir + "/vars", templates: dir + "/templates"}
	g.write(dir+"/tasks/main.yml", g.tasks(at))
	g.roles = append(g.roles, name)
	return name
}
