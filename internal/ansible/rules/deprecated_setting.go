package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var deprecatedSetting = &check.Rule{
	Name:     "deprecated-setting",
	Severity: check.Warning,
	Summary:  "A setting in `ansible.cfg` that ansible-core has deprecated or no longer reads",
	Doc: check.Doc(`
| Kind | Settings |
|---|---|
| No longer read | ´collections_paths´, ´callback_whitelist´, ´hostfile´, ´fact_path´, ´gather_subset´, ´gather_timeout´, ´string_conversion_action´ |
| Deprecated | ´ansible_managed´, ´jinja2_native´, ´jinja2_extensions´, ´error_on_undefined_vars´, ´allow_unsafe_lookups´, ´null_representation´, ´dont_type_filters´, ´ansible_connection_path´, ´libvirt_lxc_noseclabel´ |
| Values | The transports ´smart´ and ´paramiko´, the interpreter ´auto_legacy´, and the callbacks ´oneline´ and ´tree´ |

The fix removes ´error_on_undefined_vars´ and ´allow_unsafe_lookups´ where they repeat the default. The others need a change elsewhere,
or would change what some release does. ´inject_facts_as_vars´ is not deprecated: only its default changes.`),
	Example: `-- ansible.cfg --
[defaults]
collections_paths = ./collections
-- site.yml --
- hosts: all
`,
	Harm: check.Doc(`
From 2.19 the line is ignored without a word, so a run takes its collections from ´~/.ansible´, in whatever versions are there.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		for _, line := range project.settingLines() {
			checkSettingKey(p, line)
			checkSettingValue(p, line)
		}
	}),
}

// An oldSetting says what has become of a key, and what to do about it.
type oldSetting struct{ state, advice string }

const (
	deprecatedIn219  = "is deprecated since ansible-core 2.19"
	useModuleDefault = "set it as a keyword of the play, or in module_defaults"
)

var oldSettings = map[string]oldSetting{
	"defaults.ansible_managed": {
		deprecatedIn219,
		"define the variable ansible_managed, in group_vars/all for instance",
	},
	"defaults.jinja2_native": {
		deprecatedIn219,
		"remove it once you run 2.19, where templates are always native",
	},
	"defaults.jinja2_extensions": {
		deprecatedIn219,
		"replace what the extensions do with filters, tests or lookups",
	},
	"defaults.error_on_undefined_vars": {deprecatedIn219, "remove it, and guard any name that may be undefined"},
	"defaults.allow_unsafe_lookups":    {deprecatedIn219, "remove it"},
	"defaults.null_representation":     {deprecatedIn219, "remove it once you run 2.19"},
	"jinja2.dont_type_filters":         {deprecatedIn219, "remove it once you run 2.19, where text stays text"},

	"persistent_connection.ansible_connection_path": {"ends in ansible-core 2.22", "remove it"},
	"selinux.libvirt_lxc_noseclabel": {
		"ends in ansible-core 2.22",
		"set the option of the libvirt_lxc plugin",
	},

	"defaults.collections_paths":        {"is ignored from ansible-core 2.19", "write collections_path"},
	"defaults.string_conversion_action": {"is ignored from ansible-core 2.19", "remove it"},
	"defaults.fact_path":                {"is ignored from ansible-core 2.18", useModuleDefault},
	"defaults.gather_subset":            {"is ignored from ansible-core 2.18", useModuleDefault},
	"defaults.gather_timeout":           {"is ignored from ansible-core 2.18", useModuleDefault},
	"defaults.callback_whitelist":       {"is no longer read", "write callbacks_enabled"},
	"defaults.hostfile":                 {"is no longer read", "write inventory"},
}

func checkSettingKey(p *check.Pass, line settingLine) {
	old, isOld := oldSettings[line.section+"."+line.key]
	// A file for several releases has both spellings.
	if successor, renamed := strings.CutPrefix(old.advice, "write "); !isOld || renamed && line.hasSibling(successor) {
		return
	}
	d := check.Diagnostic{Place: line.place(), Message: "the setting " + line.key + " " + old.state, Advice: old.advice}
	value := strings.ToLower(line.value)
	if line.key == "error_on_undefined_vars" && slices.Contains([]string{"true", "yes", "on", "1"}, value) ||
		line.key == "allow_unsafe_lookups" && slices.Contains([]string{"false", "no", "off", "0"}, value) {
		d.Advice = "remove it, since that is the default"
		d.Fix = &check.Fix{Change: source.Change{Edits: []source.Edit{{Start: line.start, End: line.end}}}}
	}
	p.Report(d)
}

func checkSettingValue(p *check.Pass, line settingLine) {
	if line.section != "defaults" {
		return
	}
	for value := range strings.SplitSeq(line.value, ",") {
		if d, isOld := oldChoice(line.key, strings.TrimSpace(value)); isOld {
			d.Place = line.place()
			p.Report(d)
		}
	}
}

// oldChoice describes a value that is gone or going, of a setting or of the keyword or variable that overrides it.
func oldChoice(key, value string) (d check.Diagnostic, isOld bool) {
	switch value = ansible.ShortModule(value); {
	case key == "transport" && value == "smart":
		d.Message = "the transport smart is gone from ansible-core 2.20"
		d.Advice = "write ssh"
	case (key == "transport" || key == "connection") && (value == "paramiko" || value == "paramiko_ssh"):
		d.Message = "the paramiko connection ends in ansible-core 2.21"
		d.Advice = "connect with ssh"
	case key == "interpreter_python" && strings.HasPrefix(value, "auto_legacy"):
		d.Message = "the interpreter " + value + " ends in ansible-core 2.21"
		d.Advice = "write " + strings.Replace(value, "_legacy", "", 1)
	case (key == "stdout_callback" || key == "callbacks_enabled") && (value == "oneline" || value == "tree"):
		d.Message = "the callback " + value + " ends in ansible-core 2.23"
		d.Advice = "choose another callback"
	}
	return d, d.Message != ""
}

// A settingLine is a line of an ansible.cfg that sets a key.
type settingLine struct {
	file                *varfile.File
	section, key, value string
	// start and end are the offsets of the line, with its line break.
	start, end int
}

func (s settingLine) place() check.Place {
	line := s.file.Text[s.start:s.end]
	start := s.end - len(strings.TrimLeft(line, " \t"))
	return check.Between(s.file, start, start+len(s.key), s.key)
}

func (s settingLine) hasSibling(key string) bool {
	return slices.ContainsFunc(settingLinesOf(s.file), func(other settingLine) bool { return other.key == key })
}

func (p *ansibleProject) settingLines() (lines []settingLine) {
	for _, path := range p.Paths {
		if strings.HasSuffix(path, "ansible.cfg") && filepath.Base(path) == "ansible.cfg" {
			lines = append(lines, settingLinesOf(p.Loader.Load(path))...)
		}
	}
	return lines
}

func settingLinesOf(f *varfile.File) (lines []settingLine) {
	section := ""
	end := 0
	for line := range strings.Lines(f.Text) {
		end += len(line)
		line = strings.TrimPrefix(line, "\ufeff")
		text := strings.TrimSpace(line)
		if name, isHeader := strings.CutPrefix(text, "["); isHeader {
			section, _, _ = strings.Cut(name, "]")
		} else if sign := strings.IndexAny(text, "=:"); sign > 0 && text[0] != '#' && text[0] != ';' {
			value, _, _ := strings.Cut(text[sign+1:], " ;")
			lines = append(lines, settingLine{
				file:    f,
				section: section,
				key:     strings.ToLower(strings.TrimSpace(text[:sign])),
				value:   strings.TrimSpace(value),
				start:   end - len(line),
				end:     end,
			})
		}
	}
	return lines
}
