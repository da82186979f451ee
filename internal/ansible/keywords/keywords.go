// Package keywords lists ansible-core's keywords and the options of its modules that touch variables, each with what
// it means for a variable's value. A test in conformance/ compares the lists with those of the real releases.
package keywords

import (
	"maps"
	"strings"
)

// An Effect says how the model deals with a keyword or an option.
type Effect int

const (
	// Unknown is for what no table lists. It may do anything, so answers are uncertain and rewrites skip.
	Unknown Effect = iota
	// Modelled is followed by the model, which is in doubt wherever it cannot follow.
	Modelled
	// Harmless changes no variable. At most it makes a task fail, or changes a result that only a run can give anyway.
	Harmless
	// Doubted may change values in a way that the model does not follow, but does not change what a name refers to.
	Doubted
)

// A Table gives the effect of each word that may stand in one place.
type Table map[string]Effect

// Has reports whether the table lists a word.
func (t Table) Has(word string) bool { return t[word] != Unknown }

func (t Table) with(effect Effect, words string) Table {
	extended := maps.Clone(t)
	for word := range strings.FieldsSeq(words) {
		extended[word] = effect
	}
	return extended
}

var common = Table{}.
	with(Modelled, `name vars module_defaults collections tags run_once ignore_errors`).
	// How a host is reached, and what a module does there.
	with(Harmless, `connection port remote_user environment check_mode diff throttle timeout
		become become_method become_user become_flags become_exe`).
	// What is printed, and what happens once a host has failed.
	with(Harmless, `no_log debugger any_errors_fatal ignore_unreachable`)

// RoleEntry holds the keywords of an entry of roles or dependencies. Any other key but role is a parameter.
var RoleEntry = common.with(Modelled, `when delegate_to delegate_facts`)

// Block holds the keywords of a block.
var Block = RoleEntry.with(Modelled, `block rescue always notify`)

// Task holds the keywords of a task or a handler, but for with_X and those that name its module.
var Task = RoleEntry.
	with(Modelled, `args register loop loop_control notify listen failed_when changed_when until`).
	with(Harmless, `async poll delay retries`).
	// Only releases that are long gone had these.
	with(Harmless, `static sudo sudo_user`)

// LoopControl holds the keys of loop_control.
var LoopControl = Table{}.
	with(Modelled, `loop_var index_var extended break_when`).
	with(Harmless, `label pause extended_allitems`)

// Play holds the keywords of a play. The last two that are modelled are the scoped language's.
var Play = common.
	with(Modelled, `hosts vars_files vars_prompt gather_facts serial strategy order
		pre_tasks roles tasks post_tasks handlers scoped installed_roles`).
	// Which facts are gathered. A fact is unknown unless it is given.
	with(Harmless, `gather_subset gather_timeout fact_path`).
	// A check that sets no default, and what happens once a host has failed.
	with(Harmless, `validate_argspec force_handlers max_fail_percentage`).
	// Earlier spellings.
	with(Harmless, `user sudo sudo_user`)

// MetaActions holds what the meta module can do.
var MetaActions = Table{}.
	with(Modelled, `end_host end_play end_batch end_role flush_handlers clear_facts`).
	with(Harmless, `noop reset_connection clear_host_errors`).
	// A task may have written to the inventory's files by then.
	with(Doubted, `refresh_inventory`)

var roleOptions = Table{}.
	with(Modelled, `name role tasks_from vars_from defaults_from handlers_from allow_duplicates public`).
	with(Harmless, `rolespec_validate`)

// Options holds the options of the modules that set variables, or change the inventory or the flow of a play.
var Options = map[string]Table{
	"set_fact": Table{}.with(Modelled, `cacheable`),
	"add_host": Table{}.with(Modelled, `name host hostname groups group groupname`),
	"group_by": Table{}.with(Modelled, `key parents`),
	"include_vars": Table{}.
		with(Modelled, `file dir name depth files_matching ignore_files extensions hash_behaviour`).
		with(Harmless, `ignore_unknown_extensions`),
	"include_role":  roleOptions.with(Modelled, `apply`),
	"import_role":   roleOptions,
	"include_tasks": Table{}.with(Modelled, `file apply`),
	"import_tasks":  Table{}.with(Modelled, `file`),

	"setup":        Table{}.with(Harmless, `gather_subset gather_timeout filter fact_path`),
	"gather_facts": Table{}.with(Harmless, `parallel`),
	// What it records goes to the run's summary, and no task can read it.
	"set_stats":              Table{}.with(Harmless, `data per_host aggregate`),
	"validate_argument_spec": Table{}.with(Harmless, `argument_spec provided_arguments validate_args_context`),
	"fail":                   Table{}.with(Harmless, `msg`),
	"assert":                 Table{}.with(Harmless, `that fail_msg msg success_msg quiet`),
}

// TakesAnyOption reports whether the options that a module's table lacks are variables, or go to a module of facts.
func TakesAnyOption(module string) bool {
	return module == "set_fact" || module == "add_host" || module == "gather_facts"
}
