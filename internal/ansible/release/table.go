package release

// A Behaviour is a row of the table: something that ansible-core does from one release on.
type Behaviour struct{ since Release }

// Since returns the first release that has the behaviour.
func (b Behaviour) Since() Release { return b.since }

// The table, from the porting guides, the changelogs and the source of each release. docs/ansible-releases.md shows it.
var (
	// ChainedUndefined makes a member of an undefined value undefined, where it was an error.
	ChainedUndefined = Behaviour{8}

	// TruthyTests adds the tests truthy and falsy.
	TruthyTests = Behaviour{10}
	// ListsFromFilters makes map, select and their like give a list, where they gave a generator.
	ListsFromFilters = Behaviour{10}
	// PlainBareConditions takes the text in `when: name` for a value, where it was evaluated as an expression.
	PlainBareConditions = Behaviour{10}

	// HostvarsToYAML lets to_yaml and to_nice_yaml take hostvars[h].
	HostvarsToYAML = Behaviour{12}

	// LiteralsOnly turns only Python's literals from text into data, where `[1] + [2]` was worked out too.
	LiteralsOnly = Behaviour{13}

	// LazyUndefined lets a variable that needs an undefined one be passed around, where naming it was an error.
	LazyUndefined = Behaviour{14}

	// RoleEntryVarsStay keeps the vars of a role's entry in that role, and ranks them above its vars/main.yml.
	RoleEntryVarsStay = Behaviour{15}
	// IncludeRoleFollowsSetting makes private_role_vars the default of include_role's public.
	IncludeRoleFollowsSetting = Behaviour{15}
	// FalseCondition adds false_condition to the result of a skipped task.
	FalseCondition = Behaviour{15}

	// HeaderChoosesTags renders a value whose only tags have the delimiters of its #jinja2: line.
	HeaderChoosesTags = Behaviour{16}
	// UnorderedSets makes union, intersect, difference and symmetric_difference give the order of a Python set.
	UnorderedSets = Behaviour{16}

	// ImportRolePublic gives import_role the option public.
	ImportRolePublic = Behaviour{17}

	// NativeValues lets a template give a value of any type, and leaves text as text, in set_fact too.
	NativeValues = Behaviour{19}
	// LazyMembers evaluates the members of a mapping one by one, so that an undefined one spares the others.
	LazyMembers = Behaviour{19}
	// UndefinedPassesFilters hands an undefined value through filters and tests, and puts their failures off.
	UndefinedPassesFilters = Behaviour{19}
	// BoolOfNone makes `none | bool` false, where it was none.
	BoolOfNone = Behaviour{19}
	// HeaderAloneRenders takes the #jinja2: line off a value that has no tag.
	HeaderAloneRenders = Behaviour{19}
	// ConditionsRenderOnce stops a condition from being rendered as text before it is evaluated, unless it is one tag.
	ConditionsRenderOnce = Behaviour{19}
	// BooleanConditions fails a task whose condition gives no boolean, unless allow_broken_conditionals is set.
	BooleanConditions = Behaviour{19}
	// StrictHeaders refuses a string for a boolean in a #jinja2: line, and keeps its newline_sequence off the last lines.
	StrictHeaders = Behaviour{19}
	// OwnAnsibleManaged lets a variable named ansible_managed win over the setting in a template.
	OwnAnsibleManaged = Behaviour{19}
	// INIInInventoryFolder reads the .ini files in an inventory's folder.
	INIInInventoryFolder = Behaviour{19}

	// FirstFoundKnowsModule makes first_found search templates/ or vars/, by the task's module, outside a loop too.
	FirstFoundKnowsModule = Behaviour{21}
)
