package facts

import (
	"slices"
	"strings"
)

var windows = setOf(`
	os_name os_product_type os_installation_type powershell_version ip_addresses netbios_name lastboot reboot_pending
	windows_domain windows_domain_member windows_domain_role owner_name owner_contact system_description user_sid`)

// Key returns the key in ansible_facts of a variable whose name alone shows that it is a fact. Beside those of the
// setup module, these are the facts of Windows, network devices, EC2 and getent.
func Key(variable string) (key string, ok bool) {
	if key, prefixed := strings.CutPrefix(variable, "ansible_"); prefixed {
		return key, IsFact(key) || windows[key] || strings.HasPrefix(key, "net_") && networkFacts[key[len("net_"):]] ||
			strings.HasPrefix(key, "ec2_")
	}
	if database, prefixed := strings.CutPrefix(variable, "getent_"); prefixed {
		return variable, databases[database]
	}
	return variable, variable == "discovered_interpreter_python"
}

var networkFacts = setOf(`
	hostname model version serialnum system image api python_version config interfaces neighbors filesystems
	all_ipv4_addresses all_ipv6_addresses memfree_mb memtotal_mb`)

var databases = setOf(`
	ahosts ahostsv4 ahostsv6 aliases ethers group gshadow hosts initgroups netgroup networks passwd protocols rpc
	services shadow`)

// ReturnedBy lists the facts of a module that have everyday names, which mean the fact only after the module has run.
func ReturnedBy(module string) []string {
	switch strings.TrimPrefix(module, "community.general.") {
	case "package_facts":
		return []string{"packages"}
	case "service_facts":
		return []string{"services"}
	case "mount_facts":
		return []string{"mount_points", "aggregate_mounts"}
	case "listen_ports_facts":
		return []string{"tcp_listen", "udp_listen"}
	}
	return nil
}

// IsInterfaceField reports whether the facts of a network interface have such a key.
func IsInterfaceField(key string) bool {
	return slices.Contains(
		[]string{"ipv4", "ipv6", "ipv4_secondaries", "macaddress", "mtu", "device", "active", "speed", "slaves", "pciid"},
		key,
	)
}
