package vars

import "github.com/varmigrate/varmigrate/internal/ansible/scoped"

// A Level is a kind of place that defines variables. A higher one wins, unless ansible.cfg reorders those of groups.
type Level uint8

// The levels, weakest first.
const (
	Connection Level = iota + 1
	RoleDefaults
	InventoryGroup
	InventoryAll
	PlaybookAll
	InventoryGroupVars
	PlaybookGroupVars
	HostLine
	InventoryHostVars
	PlaybookHostVars
	Fact
	PlayVars
	Prompt
	VarsFiles
	RoleVars
	BlockVars
	TaskVars
	IncludeVars
	SetFact
	Register
	RoleParams
	IncludeParams
	ExtraVars
	Magic
	LoopVar
)

var levels = [...]struct {
	name  string
	scope scoped.Scope
}{
	Connection:         {"connection settings", scoped.Host},
	RoleDefaults:       {"role defaults", scoped.Defaults},
	InventoryGroup:     {"inventory file group vars", scoped.Host},
	InventoryAll:       {"inventory group_vars/all", scoped.Host},
	PlaybookAll:        {"playbook group_vars/all", scoped.Host},
	InventoryGroupVars: {"inventory group_vars", scoped.Host},
	PlaybookGroupVars:  {"playbook group_vars", scoped.Host},
	HostLine:           {"inventory file host vars", scoped.Host},
	InventoryHostVars:  {"inventory host_vars", scoped.Host},
	PlaybookHostVars:   {"playbook host_vars", scoped.Host},
	Fact:               {"facts", scoped.Host},
	PlayVars:           {"play vars", scoped.Play},
	Prompt:             {"vars_prompt", scoped.Play},
	VarsFiles:          {"vars_files", scoped.Play},
	RoleVars:           {"role vars", scoped.Play},
	BlockVars:          {"block vars", scoped.Play},
	TaskVars:           {"task vars", scoped.Play},
	IncludeVars:        {"include_vars", scoped.Host},
	SetFact:            {"set_fact", scoped.Host},
	Register:           {"register", scoped.Host},
	RoleParams:         {"role parameters", scoped.Play},
	IncludeParams:      {"include parameters", scoped.Play},
	ExtraVars:          {"extra vars", scoped.Global},
	Magic:              {"magic variables", scoped.Ansible},
	LoopVar:            {"loop variable", scoped.Play},
}

func (l Level) String() string { return levels[l].name }

// Scope returns the scope that the level belongs to.
func (l Level) Scope() scoped.Scope { return levels[l].scope }

// OfGroup reports whether the level holds the variables of groups.
func (l Level) OfGroup() bool { return InventoryGroup <= l && l <= PlaybookGroupVars }

// OfInventory reports whether the level holds the variables of groups or hosts.
func (l Level) OfInventory() bool { return InventoryGroup <= l && l <= PlaybookHostVars }
