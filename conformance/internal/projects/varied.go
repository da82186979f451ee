package projects

import (
	"slices"
	"strings"
)

// Display starts the name of a probe whose value is more than one tag in quotes, so that only a run can check it.
const Display = "display"

// otherNames holds what a project may read besides x: its own names, facts, a magic variable and a name that only -e
// has.
var otherNames = strings.Fields(`y flavour ansible_system ansible_hostname ansible_os_family ansible_user
	group_names result release`)

func (g *generator) variedTasks(at place) lines {
	switch g.random.IntN(4) {
	case 0:
		return g.otherName()
	case 1:
		return g.anchors(at)
	case 2:
		return g.foldedScalars(at)
	}
	return g.bracesAsText(at)
}

func (g *generator) lateExtraVars() {
	for _, name := range append([]string{"x", "enabled"}, otherNames...) {
		value := `"` + g.unique("extra") + `"`
		chance := 30
		switch name {
		case "x", "y":
			chance = 8
		case "group_names":
			chance = 8
			value = "[" + value + "]"
		case "flavour":
			value = g.pick(`"red"`, `"blue"`)
		case "enabled":
			value = g.pick("true", "false")
		}
		if g.chance(chance) {
			g.LateArgs = append(g.LateArgs, "-e", `{"`+name+`": `+value+"}")
		}
	}
}

// display returns a task that prints a value. Its first line follows the key, and the others stand below that.
func (g *generator) display(value lines, keywords ...lines) lines {
	name := g.unique(Display)
	message := slices.Concat(lines{"probe: " + name}, scalar("value", value))
	return item("name: "+name, message.under("msg").under("debug"), slices.Concat(keywords...))
}

func scalar(key string, value lines) lines {
	out := value.under(key)
	return append(lines{key + ": " + value[0]}, out[2:]...)
}

// taskOf returns the lines of a mapping as an item of a list.
func taskOf(body ...lines) lines {
	all := slices.Concat(body...)
	return item(all[0], all[1:])
}

// read returns a Jinja expression that reads a name, in spellings that a rewrite would tidy.
func (g *generator) read() string {
	name := g.pick("x", "x", "y", g.pick(otherNames...))
	return name + g.pick("|d('none')", " | default('none')", "  |  d( 'none' )|string")
}

func (g *generator) otherName() lines {
	var out lines
	name := g.pick(otherNames...)
	switch {
	case name == "result":
		out = item("debug: {msg: registered}", lines{"register: result"})
		return append(out, g.display(lines{`"{{ result.msg | default(result) }}"`})...)
	case strings.HasPrefix(name, "ansible_") && !g.ranModule && g.chance(20):
		g.ranModule = true
		out = item("setup: {gather_subset: ['!all', '!min', platform]}", localPython)
	}
	var vars lines
	if g.chance(20) && name != "flavour" {
		vars = lines{name + ": " + g.unique("v")}.under("vars")
	}
	probe := g.unique("probe")
	message := lines{"probe: " + probe, `value: "{{ ` + name + ` | default('` + Undefined + `') }}"`}
	out = append(out, item("name: "+probe, message.under("msg").under("debug"), vars)...)
	if fact, isFact := strings.CutPrefix(name, "ansible_"); isFact {
		out = append(out, g.display(lines{`"{{ ansible_facts['` + fact + `'] | default('none') }}"`})...)
	}
	return out
}

var localPython = lines{`vars: {ansible_python_interpreter: "{{ ansible_playbook_python }}"}`}

func (g *generator) anchors(at place) lines {
	anchor := g.unique("anchor")
	define := "&" + anchor
	alias := "*" + anchor
	tag := `"{{ ` + g.read() + ` }}"`
	switch g.random.IntN(7) {
	case 0:
		return slices.Concat(g.display(lines{define + " " + tag}), g.display(lines{alias}, g.vars(2).under("vars")))
	case 1:
		set := lines{"y: " + define + ` "{{ flavour }}-` + g.unique("v") + `"`}.under("set_fact")
		return slices.Concat(taskOf(set), g.display(lines{alias}))
	case 2:
		condition := "when: " + define + " " + g.pick("enabled|bool", "x is defined", "flavour=='red'")
		return slices.Concat(
			g.display(lines{tag}, lines{condition}),
			g.display(lines{g.pick(tag, alias)}, lines{"when: " + alias}),
		)
	case 3:
		shared := scalar("vars", append(lines{define}, g.someVars()...))
		merged := lines{"<<: " + alias, "flavour: red"}.under("vars")
		return slices.Concat(g.display(lines{tag}, shared), g.display(lines{tag}, merged))
	case 4:
		set := scalar("set_fact", append(lines{define}, g.someVars()...))
		return slices.Concat(taskOf(set), g.display(lines{alias}))
	case 5:
		load := "include_vars: " + define + ` "` + g.varsFile(at.vars) + `"`
		return slices.Concat(item(load), g.display(lines{alias}))
	}
	whole := item(define, g.someVars().under("set_fact"), lines{"when: enabled"})
	return slices.Concat(whole, item("<<: "+alias, lines{"when: not enabled"}))
}

func (g *generator) foldedScalars(at place) lines {
	style := g.pick(">-", ">", "|-", "|")
	switch g.random.IntN(6) {
	case 0:
		return g.display(lines{style, "{{ [" + g.read() + ",", g.pick("", "   ") + g.read() + "] }}"})
	case 1:
		return g.display(lines{style, "{% if enabled", "%}{{ 'a", "b' ~ " + g.read() + " }}", "", "{% endif %} end"})
	case 2:
		condition := scalar("when", lines{style, "x is defined or", "flavour == 'red'"})
		return g.display(lines{"one {{ " + g.read(), "}} two"}, condition)
	case 3:
		return taskOf(scalar("y", lines{style, "{{ flavour ~", "'" + g.unique("v") + "' }}"}).under("set_fact"))
	case 4:
		return taskOf(scalar("set_fact", lines{">-", `x="{{ flavour }}"`, "y=" + g.unique("v")}))
	}
	name := strings.Replace(g.varsFile(at.vars), "{{ ", "{{\n", 1)
	return taskOf(scalar("include_vars", append(lines{">-"}, strings.Split(name, "\n")...)))
}
