package ansiblecfg

import (
	"slices"
	"strings"

	"github.com/dlclark/regexp2"
)

// A setting is one of Ansible's, with the spellings that its config/base.yml gives.
type setting struct {
	// name is Ansible's own for it, and is needed only for one that no environment variable sets.
	name string
	// keys are written section.key. A later key or variable beats an earlier one, and any variable beats any key.
	keys, variables []string
	apply           func(*Config, value) error
	// rule gives the setting's value if it changes what the project's own files mean.
	// It is nil for one that only says where further files are.
	rule func(Config) any
}

// settings holds every setting that is read.
var settings = []setting{
	{
		keys:      []string{"defaults.home"},
		variables: []string{"ANSIBLE_HOME"},
		apply: func(c *Config, v value) error {
			c.home = v.path(v.text)
			return nil
		},
	},
	{
		keys:      []string{"defaults.inventory"},
		variables: []string{"ANSIBLE_INVENTORY"},
		apply: func(c *Config, v value) error {
			c.Inventory = v.paths(",")
			return nil
		},
	},
	{
		keys:      []string{"defaults.inventory_ignore_extensions", "inventory.ignore_extensions"},
		variables: []string{"ANSIBLE_INVENTORY_IGNORE"},
		apply: func(c *Config, v value) error {
			c.IgnoredExtensions = v.list(",")
			return nil
		},
	},
	{
		keys:      []string{"defaults.inventory_ignore_patterns", "inventory.ignore_patterns"},
		variables: []string{"ANSIBLE_INVENTORY_IGNORE_REGEX"},
		apply:     applyIgnoredPatterns,
	},
	{
		keys:      []string{"defaults.roles_path"},
		variables: []string{"ANSIBLE_ROLES_PATH"},
		apply: func(c *Config, v value) error {
			c.RolesPath = v.paths(":")
			return nil
		},
	},
	{
		// The plural is the spelling of older releases.
		keys:      []string{"defaults.collections_paths", "defaults.collections_path"},
		variables: []string{"ANSIBLE_COLLECTIONS_PATHS", "ANSIBLE_COLLECTIONS_PATH"},
		apply: func(c *Config, v value) error {
			c.CollectionsPath = v.paths(":")
			return nil
		},
	},
	{
		keys:      []string{"defaults.collections_scan_sys_path"},
		variables: []string{"ANSIBLE_COLLECTIONS_SCAN_SYS_PATH"},
		apply: func(c *Config, v value) error {
			c.noPythonPath = !v.flag()
			return nil
		},
	},
	{
		keys:      []string{"defaults.vars_plugins"},
		variables: []string{"ANSIBLE_VARS_PLUGINS"},
		apply: func(c *Config, v value) error {
			c.VarsPluginPath = v.portablePaths(":")
			return nil
		},
	},
	{
		keys:      []string{"defaults.vars_plugins_enabled"},
		variables: []string{"ANSIBLE_VARS_ENABLED"},
		apply:     applyEnabledVarsPlugins,
		rule:      func(c Config) any { return []any{c.NoHostGroupVars, strings.Join(c.VarsPlugins, ",")} },
	},
	{
		keys:      []string{"defaults.hash_behaviour"},
		variables: []string{"ANSIBLE_HASH_BEHAVIOUR"},
		apply: func(c *Config, v value) error {
			behaviour, err := v.choice("replace", "merge")
			c.MergeHashes = behaviour == "merge"
			return err
		},
		rule: func(c Config) any { return c.MergeHashes },
	},
	{
		keys:      []string{"defaults.jinja2_native"},
		variables: []string{"ANSIBLE_JINJA2_NATIVE"},
		apply: func(c *Config, v value) error {
			c.NativeJinja = v.flag()
			return nil
		},
		rule: func(c Config) any { return c.NativeJinja },
	},
	{
		keys:      []string{"defaults.allow_broken_conditionals"},
		variables: []string{"ANSIBLE_ALLOW_BROKEN_CONDITIONALS"},
		apply: func(c *Config, v value) error {
			c.AllowBrokenConditionals = v.flag()
			return nil
		},
	},
	{
		keys:      []string{"defaults.playbook_vars_root"},
		variables: []string{"ANSIBLE_PLAYBOOK_VARS_ROOT"},
		apply: func(c *Config, v value) (err error) {
			c.PlaybookVarsRoot, err = v.choice("top", "bottom", "all")
			return err
		},
		rule: func(c Config) any { return c.PlaybookVarsRoot },
	},
	{
		keys:      []string{"defaults.private_role_vars"},
		variables: []string{"ANSIBLE_PRIVATE_ROLE_VARS"},
		apply: func(c *Config, v value) error {
			c.PrivateRoleVars = new(v.flag())
			return nil
		},
		rule: func(c Config) any { return c.PrivateRoleVars },
	},
	{
		keys:      []string{"defaults.inject_facts_as_vars"},
		variables: []string{"ANSIBLE_INJECT_FACT_VARS"},
		apply: func(c *Config, v value) error {
			c.InjectFacts = v.flag()
			c.InjectFactsIsSet = true
			return nil
		},
		rule: func(c Config) any { return c.InjectFacts },
	},
	{
		keys:      []string{"defaults.precedence"},
		variables: []string{"ANSIBLE_PRECEDENCE"},
		apply: func(c *Config, v value) error {
			c.Precedence = v.names(",")
			return nil
		},
		rule: func(c Config) any { return c.Precedence },
	},
	{
		keys:      []string{"defaults.strategy"},
		variables: []string{"ANSIBLE_STRATEGY"},
		apply: func(c *Config, v value) error {
			c.Strategy = unquote(v.text)
			return nil
		},
	},
	{
		keys:      []string{"tags.run"},
		variables: []string{"ANSIBLE_RUN_TAGS"},
		apply: func(c *Config, v value) error {
			c.RunTags = v.names(",")
			return nil
		},
	},
	{
		keys:      []string{"tags.skip"},
		variables: []string{"ANSIBLE_SKIP_TAGS"},
		apply: func(c *Config, v value) error {
			c.SkipTags = v.names(",")
			return nil
		},
	},
	{
		keys:      []string{"defaults.fact_caching"},
		variables: []string{"ANSIBLE_CACHE_PLUGIN"},
		apply: func(c *Config, v value) error {
			c.CachesFacts = !strings.HasSuffix(unquote(v.text), "memory")
			return nil
		},
	},
	doubted("defaults.force_valid_group_names", "ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS", "never", "ignore"),
	doubted("defaults.error_on_undefined_vars", "ANSIBLE_ERROR_ON_UNDEFINED_VARS", "true", "yes", "on", "1"),
	doubted("defaults.run_vars_plugins", "ANSIBLE_RUN_VARS_PLUGINS", "demand"),
	doubted("defaults.yaml_valid_extensions", "ANSIBLE_YAML_FILENAME_EXT"),
	doubted("defaults.null_representation", "ANSIBLE_NULL_REPRESENTATION"),
	doubted("jinja2.dont_type_filters", "ANSIBLE_STRING_TYPE_FILTERS"),
	jinjaExtensions(),
	{
		name: "DEFAULT_MANAGED_STR",
		keys: []string{"defaults.ansible_managed"},
		apply: func(c *Config, v value) error {
			c.AnsibleManaged = unquote(v.text)
			return nil
		},
	},
}

// jinjaExtensions doubts all but Jinja's own extensions, which only add tags.
func jinjaExtensions() setting {
	s := doubted("defaults.jinja2_extensions", "ANSIBLE_JINJA2_EXTENSIONS",
		"jinja2.ext.do", "jinja2.ext.loopcontrols", "jinja2.ext.i18n", "jinja2.ext.debug", "jinja2.ext.with_")
	doubt := s.apply
	s.apply = func(c *Config, v value) error {
		c.JinjaExtensions = v.names(",")
		return doubt(c, v)
	}
	return s
}

func applyIgnoredPatterns(c *Config, v value) error {
	for _, pattern := range v.list(",") {
		if _, err := regexp2.Compile(pattern, regexp2.RE2); err != nil {
			return v.fault("holds a bad regular expression: " + pattern)
		}
	}
	c.IgnoredPatterns = v.list(",")
	return nil
}

func applyEnabledVarsPlugins(c *Config, v value) error {
	enabled := v.names(",")
	c.VarsPlugins = slices.DeleteFunc(slices.Clone(enabled), func(name string) bool {
		return name == "host_group_vars" || name == "ansible.builtin.host_group_vars" ||
			name == "ansible.legacy.host_group_vars"
	})
	c.NoHostGroupVars = len(c.VarsPlugins) == len(enabled)
	c.VarsPluginsFile = v.file
	return nil
}
