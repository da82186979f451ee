package projects

import "slices"

// bracesAsText returns tasks that print a text in which braces, or some of them, are not Ansible's.
func (g *generator) bracesAsText(at place) lines {
	text := g.pick("{{ title|d('Home') }}", "{{=inputs.parameters.message}}", "{{ x|upper }} {{= y }}", "{{=<% %>=}}")
	name := g.unique("page") + g.pick(".j2", ".html")
	path := at.templates + "/" + name
	own := "[[ " + g.read() + " ]] " + text
	const options = "variable_start_string='[[', variable_end_string=']]'"
	switch g.random.IntN(9) {
	case 0:
		return g.display(lines{g.pick(`!unsafe "`+text+`"`, `"{% raw %}`+text+`{% endraw %} {{ y|d(1) }}"`)})
	case 1:
		g.write(path, lines{"{# " + text + " #}{% raw %}" + text + "{% endraw %} {{ '{{=' }} {{ " + g.read() + " }}"})
		return g.display(lines{`"{{ lookup('template', '` + name + `') }}"`})
	case 2:
		g.write(path, lines{"#jinja2: variable_start_string:'[[', variable_end_string:']]'", g.maybeIncluded(at, own)})
		return g.display(lines{`"{{ lookup('template', '` + name + `') }}"`})
	case 3:
		g.write(path, lines{g.maybeIncluded(at, own)})
		return g.display(lines{`"{{ lookup('template', '` + name + `', ` + options + `) }}"`})
	case 4, 5:
		if !g.ranModule {
			return g.writtenByModule(path, name, own)
		}
	}
	g.write(path, lines{text})
	return g.readRaw("templates/" + name)
}

// maybeIncluded returns the text, or a statement that includes it.
func (g *generator) maybeIncluded(at place, text string) string {
	if g.chance(50) {
		return text
	}
	name := g.unique("part") + ".j2"
	g.write(at.templates+"/"+name, lines{text})
	return "{% include '" + name + "' %}"
}

func (g *generator) readRaw(name string) lines {
	switch g.random.IntN(4) {
	case 0:
		return g.display(lines{`"{{ lookup('file', '` + name + `') }}"`})
	case 1:
		return g.display(lines{`"{{ query('file', page) }}"`}, lines{"vars: {page: " + name + "}"})
	case 2:
		return g.display(lines{`"{{ lookup('file', lookup('fileglob', '` + name + `*')) }}"`})
	}
	variable := g.unique("text")
	set := item("set_fact:", lines{"  " + variable + `: "{{ item }}"`, "with_file: [" + name + "]"})
	return slices.Concat(set, g.display(lines{`"{{ ` + variable + ` }}"`}))
}

// writtenByModule has a module write the text to a file, and prints that.
func (g *generator) writtenByModule(path, name, text string) lines {
	g.ranModule = true
	g.write(path, lines{text})
	out := g.unique("out")
	dest := `dest: "{{ playbook_dir }}/` + out + `"`
	const options = `variable_start_string: "[[", variable_end_string: "]]"`
	var task lines
	switch g.random.IntN(3) {
	case 0:
		task = item(`copy: {src: "{{ item }}", `+dest+"}", lines{"with_fileglob: [templates/" + name + "*]"})
	case 1:
		task = item("template: {src: "+name+", "+dest+"}", lines{"args: {" + options + "}"})
	default:
		defaults := "module_defaults: {ansible.builtin.template: {" + options + "}}"
		task = item(defaults, item("template: {src: "+name+", "+dest+"}").under("block"))
	}
	shown := g.display(lines{`"{{ lookup('file', playbook_dir ~ '/` + out + `') }}"`})
	return item("run_once: true", localPython, slices.Concat(task, shown).under("block"))
}
