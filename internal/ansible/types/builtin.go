package types

import (
	"strings"
	"sync"
)

// ofBuiltIn gives the type of a magic variable or a fact.
func (p place) ofBuiltIn(name string) (Type, bool) {
	variables := mappingBy(func(key string) Type {
		if key == anyValue {
			return unknown
		}
		return union(place{Inferrer: p.Inferrer}.ofName(key), undefined)
	})
	switch name {
	case "hostvars":
		return mappingOf(variables), true
	case "vars":
		return variables, true
	case "ansible_facts":
		return mappingBy(ofFact), true
	}
	if t, ok := magicTypes()[name]; ok {
		return t, true
	}
	if fact, ok := strings.CutPrefix(name, "ansible_"); ok {
		if _, ok := factTypes()[fact]; ok {
			return ofFact(fact), true
		}
	}
	return Type{}, false
}

// ofFact gives a fact by its key in ansible_facts. Any may be missing, since it may not have been gathered.
func ofFact(key string) Type {
	if key == "ansible_local" {
		key = "local"
	}
	t := factTypes().get(key)
	if strings.HasPrefix(key, "getent_") {
		t = mappingOf(just(List | Null))
	}
	return union(t, undefined).with(Presumed)
}

var magicTypes = sync.OnceValue(func() fields {
	return named(map[Kind]string{
		Boolean: "ansible_check_mode ansible_diff_mode",
		Number:  "ansible_verbosity ansible_forks",
		Text: `inventory_hostname inventory_hostname_short playbook_dir role_path role_name role_uuid ansible_role_name
			ansible_play_name ansible_playbook_python ansible_loop_var ansible_index_var`,
		Text | Undefined:        "ansible_limit",
		Text | Null | Undefined: "inventory_file inventory_dir ansible_config_file ansible_collection_name",
		Mapping | Undefined:     "ansible_failed_task ansible_failed_result",
	}).
		add(`group_names play_hosts role_names ansible_play_hosts ansible_play_hosts_all ansible_play_batch
			ansible_run_tags ansible_skip_tags ansible_inventory_sources ansible_search_path ansible_role_names
			ansible_play_role_names ansible_dependent_role_names`, listOf(text)).
		add("ansible_parent_role_names ansible_parent_role_paths", union(listOf(text), undefined)).
		add("groups", mappingOf(listOf(text))).
		add("ansible_loop", loopState()).
		add("ansible_version", named(map[Kind]string{Text: "full string", Number: "major minor"}).mapping())
})

var factTypes = sync.OnceValue(func() fields {
	address := named(map[Kind]string{
		Text:   "address alias broadcast gateway interface macaddress netmask network prefix scope type",
		Number: "mtu",
	}).mapping()
	mount := named(map[Kind]string{
		Text: "device fstype mount options uuid",
		Number: `size_total size_available block_size block_total block_available block_used inode_total inode_available
			inode_used`,
	}).mapping()
	device := named(map[Kind]string{
		Text:        "removable rotational size scheduler_mode sectorsize host support_discard",
		Text | Null: "model vendor",
		List:        "holders",
		Mapping:     "partitions links",
	}).mapping()
	python := named(map[Kind]string{Text: "executable type", Boolean: "has_sslcontext", List: "version_info"}).
		add("version", named(map[Kind]string{Number: "major minor micro serial", Text: "releaselevel"}).mapping())
	return named(map[Kind]string{
		Boolean: "fips is_chroot selinux_python_present distribution_file_parsed",
		Number: `uptime_seconds user_uid user_gid real_user_id real_group_id effective_user_id effective_group_id
			processor_cores processor_count processor_nproc processor_threads_per_core processor_vcpus memtotal_mb
			memfree_mb swaptotal_mb swapfree_mb swap_allocated_mb swap_reserved_mb`,
		Text: `os_family distribution distribution_file_path distribution_file_search_string distribution_file_variety
			distribution_major_version distribution_minor_version distribution_release distribution_version osrevision
			osversion architecture machine machine_id system kernel kernel_version userspace_architecture userspace_bits
			hostname nodename fqdn domain pkg_mgr service_mgr system_capabilities_enforced python_version user_id user_dir
			user_shell user_gecos hostnqn iscsi_iqn bios_date bios_vendor bios_version board_asset_tag board_name
			board_serial board_vendor board_version chassis_asset_tag chassis_serial chassis_vendor chassis_version
			product_name product_serial product_uuid product_version form_factor system_vendor virtualization_role
			virtualization_type ssh_host_key_rsa_public ssh_host_key_ecdsa_public ssh_host_key_ed25519_public`,
		Mapping: "cmdline proc_cmdline device_links loadavg locally_reachable_ips memory_mb systemd",
	}).
		add(`processor flags system_capabilities fibre_channel_wwn virtualization_tech_guest virtualization_tech_host
			all_ipv4_addresses all_ipv6_addresses interfaces`, listOf(text)).
		add("env date_time lsb apparmor", mappingOf(text)).
		add("default_ipv4 default_ipv6", address).
		add("mounts", listOf(mount)).
		add("devices", mappingOf(device)).
		add("python", python.mapping()).
		add("lvm", union(just(Mapping), text.unlikely())).
		add(
			"dns",
			named(map[Kind]string{List: "nameservers search sortlist", Text: "domain", Mapping: "options"}).mapping(),
		).
		add("selinux", named(map[Kind]string{Text: "status mode config_mode type"}).mapping()).
		add("local", mappingOf(union(just(Mapping), unknown))).
		add("packages", mappingOf(listOf(named(map[Kind]string{Text: "name version source arch"}).mapping()))).
		add("services", mappingOf(named(map[Kind]string{Text: "name source state status"}).mapping()))
})
