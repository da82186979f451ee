package rules

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func checkGroups(p *check.Pass, all *inventories) {
	project := all.project
	var conflicting []string
	for _, name := range project.defined {
		definitions := project.InInventories(name)
		for _, d := range definitions {
			if name == "ansible_group_priority" && d.Level != vars.InventoryGroup && project.Owns(d.File) {
				p.Report(check.Diagnostic{
					Place: check.AtVar(d.Var),
					Message: "ansible_group_priority does nothing here, " +
						"because groups are sorted before this file is read",
					Advice: "move it to the group's vars in the inventory file",
				})
			}
		}
		isRead := len(project.Reads[name]) > 0 || project.inHostvars[name] || vars.MayBeBuiltIn(name) ||
			project.Incomplete ||
			len(project.Steps) == 0
		if isRead && name != "ansible_group_priority" && !project.Levels[name].Has(vars.ExtraVars) &&
			slices.ContainsFunc(definitions, func(d vars.Candidate) bool {
				return d.Owner != definitions[0].Owner && differ(d.Var, definitions[0].Var)
			}) {
			conflicting = append(conflicting, name)
		}
	}
	reported := map[[2]*varfile.Var]bool{}
	for _, hosts := range all.all {
		dirs := slices.DeleteFunc(
			slices.Clone(hosts.playbookDirs),
			func(dir string) bool { return !project.Loader.IsDir(filepath.Join(dir, "group_vars")) },
		)
		if len(dirs) == 0 {
			dirs = []string{append(slices.Clone(hosts.Dirs), project.Root)[0]}
		}
		for i := 0; i < len(dirs) && len(conflicting) > 0; i++ {
			book := project.PlaybookFor(nil, nil)
			book.Dir = dirs[i]
			world := vars.NewWorld(plan.Of(project.Project, book), hosts.Inventory)
			checkHosts(p, project, world, hosts.Hosts(), conflicting, reported)
		}
	}
}

// checkHosts asks about each name once for all hosts with the same groups, unless a host has a value of its own.
func checkHosts(
	p *check.Pass,
	project *ansibleProject,
	world *vars.World,
	hosts []*inventory.Host,
	names []string,
	reported map[[2]*varfile.Var]bool,
) {
	open := map[string][]string{}
	for _, host := range hosts {
		var key strings.Builder
		for _, group := range host.Groups() {
			key.WriteString(group.Name + "\x00")
		}
		if _, met := open[key.String()]; !met {
			open[key.String()] = slices.Clone(names)
		}
		open[key.String()] = slices.DeleteFunc(open[key.String()], func(name string) bool {
			at := world.At(host.Name, world.Plays[0].Start)
			all := slices.DeleteFunc(
				slices.Collect(at.Candidates(name)),
				func(d vars.Candidate) bool { return !d.Level.OfInventory() || d.Guess || at.Merges(d) },
			)
			if len(all) > 0 && !all[0].Level.OfGroup() {
				return false
			}
			for i := 1; i < len(all); i++ {
				if pair := [2]*varfile.Var{all[0].Var, all[i].Var}; !reported[pair] && differ(all[0].Var, all[i].Var) {
					reported[pair] = checkGroupPair(p, project, at, all[0], all[i])
				}
			}
			return true
		})
	}
}

func checkGroupPair(p *check.Pass, project *ansibleProject, at *vars.Context, winner, loser vars.Candidate) bool {
	strong := at.Group(winner.Owner)
	weak := at.Group(loser.Owner)
	d := check.Diagnostic{Place: check.AtVar(loser.Var), Related: relatedTo(winner, loser)}
	switch {
	case strong == nil || weak == nil || strong == weak:
		return false
	case strong.Name == "all" || strong.IsAncestorOf(weak):
		d.Message = fmt.Sprintf(
			"on %s, %s of the group %s loses to its parent %s, because %s are read after %s",
			at.Host,
			winner.Name,
			weak.Name,
			strong.Name,
			winner.Level,
			loser.Level,
		)
		d.Advice = "put both definitions in the same group_vars folder"
	case winner.Level == loser.Level && winner.InventoryDir() == loser.InventoryDir() &&
		strong.Depth == weak.Depth && strong.Priority == weak.Priority:
		d.Message = fmt.Sprintf(
			"on %s, %s of the group %s loses to that of %s only because the name %[4]s sorts later",
			at.Host,
			winner.Name,
			weak.Name,
			strong.Name,
		)
		d.Advice = "set ansible_group_priority in the inventory file, or give the host a value of its own"
	default:
		return false
	}
	d.Quoted = quotedHost(project, at.Host)
	p.Report(d)
	return true
}

// quotedHost marks a host's name as a value of each private inventory, any of which may have named it.
func quotedHost(project *ansibleProject, host string) []check.QuotedValue {
	var quoted []check.QuotedValue
	for _, f := range project.Files() {
		if project.Kind(f) == ansible.InventoryFile && f.Private() {
			quoted = append(
				quoted,
				check.QuotedValue{Value: host, File: f, Shown: "on " + host + ",", Masked: "on " + secret.Masked + ","},
			)
		}
	}
	return quoted
}
