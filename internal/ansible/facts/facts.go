// Package facts knows the names that Ansible itself defines: gathered facts and magic variables.
package facts

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

func sorted(names string) []string { return slices.Sorted(strings.FieldsSeq(names)) }

var fixed = sorted(`
	os_family distribution distribution_file_parsed distribution_file_path distribution_file_search_string distribution_file_variety
	distribution_major_version distribution_minor_version distribution_release distribution_version lsb osrevision osversion
	architecture machine machine_id system kernel kernel_version userspace_architecture userspace_bits
	hostname nodename fqdn domain dns env date_time uptime_seconds loadavg local is_chroot cmdline proc_cmdline
	pkg_mgr service_mgr systemd selinux selinux_python_present apparmor fips system_capabilities system_capabilities_enforced
	python python_version user_id user_dir user_uid user_gid user_shell user_gecos
	real_user_id real_group_id effective_user_id effective_group_id
	processor processor_cores processor_count processor_nproc processor_threads_per_core processor_vcpus flags
	memtotal_mb memfree_mb memory_mb swaptotal_mb swapfree_mb swap_allocated_mb swap_reserved_mb
	mounts devices device_links lvm fibre_channel_wwn hostnqn iscsi_iqn
	bios_date bios_vendor bios_version board_asset_tag board_name board_serial board_vendor board_version
	chassis_asset_tag chassis_serial chassis_vendor chassis_version product_name product_serial product_uuid product_version
	form_factor system_vendor virtualization_role virtualization_type virtualization_tech_guest virtualization_tech_host
	default_ipv4 default_ipv6 all_ipv4_addresses all_ipv6_addresses interfaces locally_reachable_ips`)

// varying matches the facts that are named after a host key's type or a network interface.
// An interface may have any name, so only those that kernels and udev give are known.
var varying = lazy.Regexp(`^(ssh_host_key_(dsa|rsa|ecdsa|ed25519)_public(_keytype)?|lo|` +
	`(eth|em|en|eno|ens|enp|wlan|wlp|bond|team|br|virbr|docker|tun|tap|wg|ib|lo|vlan)\d+([a-z]\d+|np\d+)*(_\d+)?)$`)

var magic = setOf(`
	inventory_hostname inventory_hostname_short inventory_file inventory_dir groups group_names hostvars
	playbook_dir play_hosts role_name role_names role_path role_uuid omit vars environment
	ansible_check_mode ansible_diff_mode ansible_verbosity ansible_forks ansible_limit ansible_run_tags ansible_skip_tags
	ansible_version ansible_config_file ansible_inventory_sources ansible_playbook_python ansible_search_path
	ansible_play_name ansible_play_hosts ansible_play_hosts_all ansible_play_batch ansible_current_hosts ansible_failed_hosts
	ansible_role_name ansible_role_names ansible_play_role_names ansible_dependent_role_names ansible_collection_name
	ansible_parent_role_names ansible_parent_role_paths ansible_delegated_vars ansible_managed`)

// Names lists the facts whose names are fixed, in order and without the ansible_ prefix.
func Names() []string { return slices.Clone(fixed) }

// IsFact reports whether the setup module gathers a fact of this name, given without the ansible_ prefix.
func IsFact(name string) bool {
	_, found := slices.BinarySearch(fixed, name)
	mayVary := name == "lo" || strings.HasPrefix(name, "ssh_") || strings.ContainsAny(name, "0123456789")
	return found || mayVary && varying().MatchString(name)
}

// IsMagic reports whether Ansible itself defines the variable. Facts, loop variables and connection variables are not
// counted.
func IsMagic(name string) bool {
	return magic[name]
}

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}
