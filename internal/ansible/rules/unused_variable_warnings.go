package rules

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/nearest"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// An unusedJudge tells the unread definitions that were meant to have an effect from those that are only left over.
type unusedJudge struct {
	*ansibleProject
	// readByLength holds the names that are read.
	readByLength map[int][]string
	slips        map[string][]string
	// byPrefix holds the project's own roles by the start of their variables' names.
	byPrefix map[string]*ansible.Role
}

func newUnusedJudge(project *ansibleProject) *unusedJudge {
	j := &unusedJudge{
		ansibleProject: project,
		readByLength:   map[int][]string{},
		slips:          map[string][]string{},
		byPrefix:       map[string]*ansible.Role{},
	}
	for name := range project.Reads {
		j.readByLength[len(name)] = append(j.readByLength[len(name)], name)
	}
	for _, name := range project.defined {
		if len(project.Reads[name]) == 0 && len(project.AllReads(name)) > 0 {
			j.readByLength[len(name)] = append(j.readByLength[len(name)], name)
		}
	}
	for _, role := range project.Roles() {
		prefix := strings.ReplaceAll(ansible.LastPart(role.Name), "-", "_") + "_"
		if !role.Installed() && j.usesPrefix(role, prefix) {
			j.byPrefix[prefix] = role
		}
	}
	return j
}

// usesPrefix reports whether a role has a default with the prefix. A role called common seldom owns common_name.
func (j *unusedJudge) usesPrefix(role *ansible.Role, prefix string) bool {
	return slices.ContainsFunc(role.Files("defaults", ""), func(f *varfile.File) bool {
		return slices.ContainsFunc(f.Vars().All(), func(v *varfile.Var) bool { return strings.HasPrefix(v.Name, prefix) })
	})
}

func (j *unusedJudge) diagnose(v *varfile.Var) check.Diagnostic {
	d := check.Diagnostic{
		Place:   j.placeOf(v),
		Message: "nothing in the project reads " + v.Name,
		Advice:  "remove it, unless something outside the project reads it",
		Minor:   true,
	}
	if meant, found := j.meantFor(v); found {
		d.Message += "; did you mean " + meant + "?"
		d.Advice = "correct the name, or remove it"
		d.Minor = j.isReportedAsUndefined(meant)
		if defined := j.Definitions[meant]; len(defined) > 0 && defined[0].File.Path != "" {
			d.Related = []check.Related{j.placeOf(defined[0]).Labeled(meant + " is defined here")}
		}
	} else if role := j.overriddenRole(v.Name); role != nil {
		d.Message = fmt.Sprintf("%s has no effect: the role %s neither defines nor reads it", v.Name, role.Name)
		d.Advice = "use the name that the role has now, or remove it"
		d.Minor = false
	}
	return d
}

// placeOf marks the name after register, where the definition has the line of its task.
func (j *unusedJudge) placeOf(v *varfile.Var) check.Place {
	if v.Value != nil {
		return check.AtVar(v)
	}
	for _, task := range j.TasksIn(v.File) {
		if task.Node.Line != v.Line {
			continue
		}
		if register := task.Keyword("register"); source.Text(register) == v.Name {
			return check.AtNode(v.File, register)
		}
		if into := task.Arg("name"); source.Text(into) == v.Name && into.Line > 0 {
			return check.OnLine(v.File, into.Line, v.Name)
		}
	}
	return check.AtVar(v)
}

// isReportedAsUndefined reports whether undefined-variable warns of the same slip, at the read that fails.
func (j *unusedJudge) isReportedAsUndefined(name string) bool {
	return len(j.Definitions[name]) == 0 && len(j.Plugins) == 0 &&
		!slices.ContainsFunc(j.Reads[name], mayBeMissing) && !j.supplied().has(name)
}

// meantFor finds the name that a definition was probably to have.
func (j *unusedJudge) meantFor(v *varfile.Var) (string, bool) {
	slips, known := j.slips[v.Name]
	if !known {
		for length := len(v.Name) - 2; length <= len(v.Name)+2; length++ {
			for _, other := range j.readByLength[length] {
				if sharesAnEnd(v.Name, other) && isSlip(v.Name, other) && !areSiblings(v.Name, other) {
					slips = append(slips, other)
				}
			}
		}
		slices.Sort(slips)
		j.slips[v.Name] = slips
	}
	return nearest.Name(v.Name, slices.DeleteFunc(slices.Clone(slips), func(other string) bool {
		return !j.couldStandFor(v, other)
	}))
}

// sharesAnEnd is a quick test that most pairs of names fail: one slip leaves all but a few letters in place.
func sharesAnEnd(a, b string) bool {
	const changed = 8
	shortest := min(len(a), len(b))
	same := 0
	for same < shortest && a[same]|0x20 == b[same]|0x20 {
		same++
	}
	for i := 1; same < shortest && a[len(a)-i]|0x20 == b[len(b)-i]|0x20; i++ {
		same++
	}
	return shortest-same <= changed
}

// couldStandFor reports whether a definition would have had an effect under another name.
func (j *unusedJudge) couldStandFor(v *varfile.Var, other string) bool {
	defined := j.Definitions[other]
	role := j.RoleOf(v.File)
	switch {
	case vars.MayBeBuiltIn(other):
		return false
	case len(defined) == 0:
		return true
	case v.Value == nil: // results have names such as result and results
		return false
	case role != nil && j.Levels[v.Name].Has(vars.RoleDefaults):
		return false // a default overrides nothing
	}
	// Who sets both in one place knows them apart.
	return !slices.ContainsFunc(defined, func(w *varfile.Var) bool {
		return w.File == v.File && j.Kind(v.File) == ansible.VarsFile
	})
}

func numbersIn(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsDigit(r) })
}

// areSiblings reports whether two names differ as a pair does: rule_1_11 and rule_1_1_1, mount and umount, http and
// https, or diska and diskb.
func areSiblings(a, b string) bool {
	if !slices.Equal(numbersIn(a), numbersIn(b)) {
		return true
	}
	ours := strings.Split(a, "_")
	theirs := strings.Split(b, "_")
	if len(ours) != len(theirs) {
		return false
	}
	for i, short := range ours {
		long := theirs[i]
		if len(long) < len(short) {
			short, long = long, short
		}
		if short == long {
			continue
		}
		prefix, isLonger := strings.CutSuffix(long, short)
		last := len(short) - 1
		return isLonger && slices.Contains([]string{"u", "un", "de", "re", "no", "in"}, prefix) ||
			slices.Contains(protocolPairs, long) && strings.HasPrefix(long, short) ||
			len(short) == len(long) && short[:last] == long[:last] && max(short[last], long[last]) <= 'd' ||
			len(short) == len(long) && last > 2 && short[2:] == long[2:] && slices.Contains(opposites, short[:2]+long[:2])
	}
	return false
}

var (
	protocolPairs = strings.Fields("https ldaps imaps smtps amqps mqtts grpcs ftps sshd httpd")
	opposites     = strings.Fields("inex exin ende deen inde dein")
)

// overriddenRole returns the role that a name is for, if only inventories define it. The longest prefix counts.
func (j *unusedJudge) overriddenRole(name string) *ansible.Role {
	if j.Levels[name].Any(func(level vars.Level) bool { return level != vars.HostLine }) ||
		slices.ContainsFunc(j.Definitions[name], func(v *varfile.Var) bool { return j.RoleOf(v.File) != nil }) {
		return nil
	}
	for end := len(name) - 1; end > 0; end-- {
		if role := j.byPrefix[name[:end]]; role != nil {
			return role
		}
	}
	return nil
}
