package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/nearest"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var varsFolders = []string{"group_vars", "host_vars", "defaults", "vars"}

// checkUnreadFiles finds the files of variables that another of the same name hides, or whose group is misspelt.
func checkUnreadFiles(p *check.Pass, all *inventories) {
	project := all.project
	for _, f := range project.wantedFiles {
		if project.Kind(f) != ansible.VarsFile || len(f.Vars().All()) == 0 && !f.Vaulted() {
			continue
		}
		folder := f.Abs
		name := ""
		for !slices.Contains(varsFolders, filepath.Base(folder)) &&
			ansible.Inside(folder, project.Root) && folder != project.Root {
			name = filepath.Base(folder)
			folder = filepath.Dir(folder)
		}
		extension := filepath.Ext(name)
		if slices.Contains(varfile.Extensions, extension) &&
			filepath.Dir(f.Abs) == folder {
			name = strings.TrimSuffix(name, extension)
		}
		var read []*varfile.File
		switch role := project.RoleAt(filepath.Dir(folder)); {
		case strings.HasSuffix(folder, "_vars"):
			read = project.Loader.Find(folder, name, varfile.Extensions)
			checkOwner(p, all, f, folder, name)
		case role != nil && name == "main":
			read = role.Files(filepath.Base(folder), "")
		}
		if len(read) > 0 && !slices.Contains(read, f) && !strings.HasPrefix(filepath.Base(f.Abs), ".") &&
			!project.loads(f) {
			below := strings.TrimPrefix(read[0].Abs, folder+string(filepath.Separator))
			entry, _, _ := strings.Cut(filepath.ToSlash(below), "/")
			first := project.Loader.Show(filepath.Join(folder, entry))
			p.Report(check.Diagnostic{
				Place: atFirstVar(f),
				Message: "Ansible never reads this file, because " + filepath.Base(first) +
					" has the same name and comes first",
				Advice:  "merge them, or put both in a folder called " + name,
				Related: []check.Related{atFirstVar(read[0]).Labeled("this is read instead")},
			})
		}
	}
}

func atFirstVar(f *varfile.File) check.Place {
	at := check.OnLine(f, 1, "")
	if all := f.Vars().All(); len(all) > 0 {
		at = check.AtVar(all[0])
	}
	at.Subject = ""
	return at
}

// loads reports whether a task or play names a file.
func (p *ansibleProject) loads(f *varfile.File) bool {
	for _, run := range p.Runs {
		for _, step := range run.Steps {
			if step.Load != nil && slices.Contains(step.Load.Files, f) {
				return true
			}
		}
		for _, play := range run.Plays {
			for _, load := range play.Loads {
				if slices.Contains(load.Files, f) {
					return true
				}
			}
		}
	}
	return false
}

// checkOwner finds a file for a group that no inventory has, beside a group of almost that name which has no file.
func checkOwner(p *check.Pass, all *inventories, f *varfile.File, folder, name string) {
	_, isGroup := slices.BinarySearch(all.groups, name)
	if isGroup || filepath.Base(folder) != "group_vars" ||
		slices.ContainsFunc(all.all, func(hosts *pairedInventory) bool { return len(hosts.Dynamic) > 0 }) {
		return
	}
	near, alike := nearest.Name(name, all.groups)
	if alike && isSlip(strings.ReplaceAll(name, "-", "_"), strings.ReplaceAll(near, "-", "_")) &&
		len(all.project.Loader.Find(folder, near, varfile.Extensions)) == 0 && !all.project.loads(f) {
		p.Report(check.Diagnostic{
			Place: atFirstVar(f),
			Message: "Ansible never reads this file, because no inventory has a group " + name +
				"; did you mean " + near + "?",
			Advice: "rename the file",
		})
	}
}

func checkMissingFiles(p *check.Pass, project *ansibleProject) {
	for _, run := range project.Runs {
		for _, play := range run.Plays {
			for _, load := range play.Loads {
				if load.Computed || len(load.Files) > 0 || !project.Owns(load.File) {
					continue
				}
				name := load.Node.Value
				if project.isBelowEmptyFolder(filepath.Join(filepath.Dir(load.File.Abs), name)) {
					continue
				}
				p.Report(check.Diagnostic{
					Place:  check.AtNode(load.File, load.Node),
					Advice: "correct the name, or remove the entry",
					Message: "this file of variables does not exist: " +
						"ansible-core 2.20 passes over it without a word, and 2.14 stops",
					Minor: filepath.IsAbs(name) || strings.HasPrefix(name, "~") || project.isLeftToUsers(filepath.Base(name)),
				})
			}
		}
	}
}

// isBelowEmptyFolder reports whether the nearest folder above a missing file is empty, as git leaves that of a
// submodule which is not checked out.
func (p *ansibleProject) isBelowEmptyFolder(path string) bool {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if children, err := p.Loader.ReadDir(dir); err == nil {
			return len(children) == 0
		}
	}
	return false
}

// isLeftToUsers reports whether a file's name is in a .gitignore, or a part of a sample's such as config.yml.example.
func (p *ansibleProject) isLeftToUsers(name string) bool {
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	return slices.ContainsFunc(p.Paths, func(path string) bool {
		base := filepath.Base(path)
		isSample := strings.Contains(base, "example") || strings.Contains(base, "sample") ||
			strings.HasSuffix(base, ".dist")
		return isSample && strings.Contains(base, stem) ||
			base == ".gitignore" && strings.Contains(p.Loader.Load(path).Text, stem)
	})
}
