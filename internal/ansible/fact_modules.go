package ansible

import (
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/varfile"
)

func (p *Project) findFactModules() map[string]*varfile.File {
	modules := map[string]*varfile.File{}
	for _, path := range p.Paths {
		folder := filepath.Base(filepath.Dir(path))
		if folder == "library" || folder == "action_plugins" || folder == "modules" {
			if f := p.Loader.Load(path); strings.Contains(f.Text, "ansible_facts") {
				modules[strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))] = f
			}
		}
	}
	return modules
}

// A ReturnedFact is the sign, in a module's source, that it returns a fact.
type ReturnedFact struct {
	Line int
	// Value is a string beside the name, which is taken for the fact's likely value. It may be nil.
	Value *yaml.Node
}

type factOfModule struct {
	module *varfile.File
	name   string
}

// FactReturnedBy looks for a name as a key in the lines after a module's ansible_facts. It returns nil if there is none.
func (p *Project) FactReturnedBy(module *varfile.File, name string) *ReturnedFact {
	return p.returnedFacts.get(factOfModule{module, name}, func() *ReturnedFact {
		if !strings.Contains(module.Text, name) {
			return nil
		}
		word := regexp.QuoteMeta(name)
		key := `(?:["']` + word + `["']\s*[:\]]|\b` + word + `=)`
		pattern := regexp.MustCompile(`ansible_facts\b[^\n]*(?:\n[^\n]*){0,20}?` + key + `\s*(?:["']([^"'\n]*)["'])?`)
		at := pattern.FindStringSubmatchIndex(module.Text)
		if at == nil {
			return nil
		}
		fact := &ReturnedFact{}
		fact.Line, _ = module.Position(at[1])
		if at[2] >= 0 {
			fact.Value = varfile.String(module.Text[at[2]:at[3]])
		}
		return fact
	})
}
