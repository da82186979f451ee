package migrate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

var (
	notInName = lazy.Regexp(`[^a-z0-9]+`)
	perSystem = lazy.Regexp(`os_family|distribution|ansible_system|'system'|os_release`)
)

// namespaceFor names a load's namespace after its file or role. Loads of the same files share a name, unless they are
// in one play.
func (m *migration) namespaceFor(l *load) string {
	var paths []string
	for _, f := range l.files() {
		paths = append(paths, f.Abs)
	}
	owner := fmt.Sprint(l.task != nil, paths)
	if l.layersOver != nil {
		owner = fmt.Sprintf("%p", l.layersOver)
	}
	for earlier := l.previous; earlier != nil; earlier = earlier.previous {
		if m.taken[earlier.Namespace] == owner {
			owner += "again"
		}
	}
	stem := strings.Trim(notInName().ReplaceAllString(strings.ToLower(m.stemOf(l)), "_"), "_")
	if stem == "" || stem[0] <= '9' {
		stem = strings.TrimSuffix("loaded_"+stem, "_")
	}
	for i := 0; ; i++ {
		name := stem
		if i > 0 {
			name = strings.TrimSuffix(stem, "_vars") + "_vars"
		}
		if i > 1 {
			name += fmt.Sprint(i)
		}
		if holder, taken := m.taken[name]; holder == owner || !taken && !m.Mentions(name) && !isReserved(name) {
			m.taken[name] = owner
			return name
		}
	}
}

func findLayers(loads []*load) {
	type place struct {
		file *varfile.File
		name string
	}
	first := map[place]*load{}
	for _, l := range loads {
		for _, f := range l.files() {
			for _, v := range f.Vars().All() {
				switch other := first[place{l.File, v.Name}]; {
				case l.task == nil:
				case other == nil:
					first[place{l.File, v.Name}] = l
				case other != l && l.layersOver == nil:
					other.layersOver = cmp.Or(other.layersOver, other)
					l.layersOver = other.layersOver
				}
			}
		}
	}
}

func isReserved(name string) bool {
	_, isScope := scoped.ScopeNamed(name)
	_, _, isFunction := jinjanames.FromExpr(name)
	global, _ := jinjanames.IsGlobal(name)
	return isScope || isFunction || global || facts.IsMagic(name) || !toexpr.IsName(name) || jinjanames.IsSyntax(name) ||
		strings.Contains(
			" all any none one count find filter keys values type get date now item loop facts local main packages services ",
			" "+name+" ",
		)
}

func (m *migration) stemOf(l *load) string {
	stem := "os"
	var written strings.Builder
	for _, n := range l.names {
		written.WriteString(n.Value)
	}
	switch tags := m.tagsOfNames(l); {
	case l.layersOver != nil && !l.layersOver.Computed:
		stem = "loaded"
	case l.layersOver != nil && l.layersOver != l:
		return m.stemOf(l.layersOver)
	case !l.Computed:
		name := filepath.Base(l.files()[0].Abs)
		stem = strings.TrimSuffix(name, filepath.Ext(name))
	case perSystem().MatchString(written.String()) ||
		l.task != nil && perSystem().MatchString(fmt.Sprint(scalarTexts(l.task.Node))):
	case len(tags) > 0 && len(tags[0].reads) > 0 && tags[0].reads[0].Name != "item":
		stem = tags[0].reads[0].Name
	default:
		stem = "loaded"
	}
	if role := m.roles[l.File]; role != nil {
		if name := strings.TrimPrefix(role.Name, "ansible-role-"); !strings.HasPrefix(stem, name) {
			stem = name + "_" + stem
		}
		return stem + "_vars"
	}
	return stem
}
