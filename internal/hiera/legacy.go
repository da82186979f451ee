package hiera

import (
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// exactFacts are the legacy facts that Facter sets together with a structured one, to the same value.
var exactFacts = map[string]string{
	"osfamily":                  "os.family",
	"operatingsystem":           "os.name",
	"operatingsystemrelease":    "os.release.full",
	"operatingsystemmajrelease": "os.release.major",
	"architecture":              "os.architecture",
	"hardwaremodel":             "os.hardware",
	"system32":                  "os.windows.system32",
	"selinux":                   "os.selinux.enabled",
	"selinux_config_mode":       "os.selinux.config_mode",
	"selinux_config_policy":     "os.selinux.config_policy",
	"selinux_current_mode":      "os.selinux.current_mode",
	"selinux_enforced":          "os.selinux.enforced",
	"selinux_policyversion":     "os.selinux.policy_version",

	"hostname":   "networking.hostname",
	"domain":     "networking.domain",
	"fqdn":       "networking.fqdn",
	"macaddress": "networking.mac",
	"ipaddress":  "networking.ip",
	"ipaddress6": "networking.ip6",
	"netmask":    "networking.netmask",
	"netmask6":   "networking.netmask6",
	"network":    "networking.network",
	"network6":   "networking.network6",
	"scope6":     "networking.scope6",

	"bios_release_date": "dmi.bios.release_date",
	"bios_vendor":       "dmi.bios.vendor",
	"bios_version":      "dmi.bios.version",
	"boardassettag":     "dmi.board.asset_tag",
	"boardmanufacturer": "dmi.board.manufacturer",
	"boardproductname":  "dmi.board.product",
	"boardserialnumber": "dmi.board.serial_number",
	"chassisassettag":   "dmi.chassis.asset_tag",
	"chassistype":       "dmi.chassis.type",
	"manufacturer":      "dmi.manufacturer",
	"productname":       "dmi.product.name",
	"serialnumber":      "dmi.product.serial_number",
	"uuid":              "dmi.product.uuid",

	"processorcount":         "processors.count",
	"physicalprocessorcount": "processors.physicalcount",
	"hardwareisa":            "processors.isa",
	"memorysize":             "memory.system.total",
	"memoryfree":             "memory.system.available",
	"swapsize":               "memory.swap.total",
	"swapfree":               "memory.swap.available",
	"uptime":                 "system_uptime.uptime",
	"uptime_days":            "system_uptime.days",
	"uptime_hours":           "system_uptime.hours",
	"uptime_seconds":         "system_uptime.seconds",
	"id":                     "identity.user",
	"gid":                    "identity.group",
	"augeasversion":          "augeas.version",
	"rubyplatform":           "ruby.platform",
	"rubysitedir":            "ruby.sitedir",
	"rubyversion":            "ruby.version",
}

// nearFacts have a successor in another form, or one that is set on systems where they are not.
var nearFacts = map[string]string{
	"lsbdistcodename":           "os.distro.codename",
	"lsbdistdescription":        "os.distro.description",
	"lsbdistid":                 "os.distro.id",
	"lsbdistrelease":            "os.distro.release.full",
	"lsbmajdistrelease":         "os.distro.release.major",
	"lsbminordistrelease":       "os.distro.release.minor",
	"lsbrelease":                "os.distro.specification",
	"interfaces":                "networking.interfaces",
	"blockdevices":              "disks",
	"xendomains":                "xen.domains",
	"memorysize_mb":             "memory.system.total_bytes",
	"memoryfree_mb":             "memory.system.available_bytes",
	"swapsize_mb":               "memory.swap.total_bytes",
	"swapfree_mb":               "memory.swap.available_bytes",
	"sshrsakey":                 "ssh.rsa.key",
	"sshdsakey":                 "ssh.dsa.key",
	"sshecdsakey":               "ssh.ecdsa.key",
	"sshed25519key":             "ssh.ed25519.key",
	"macosx_productname":        "os.macosx.product",
	"macosx_productversion":     "os.macosx.version.full",
	"macosx_buildversion":       "os.macosx.build",
	"windows_edition_id":        "os.windows.edition_id",
	"windows_installation_type": "os.windows.installation_type",
	"windows_product_name":      "os.windows.product_name",
	"windows_release_id":        "os.windows.release_id",
}

// Only the usual names of interfaces count, since network_zone or ipaddress_public is a site's own fact.
var (
	interfaceFact = lazy.Regexp(
		`^(ipaddress6?|macaddress|netmask6?|network6?|mtu)_(lo|(?:eth|en[ops]?|em|bond|br|docker|wlan|tun|vlan)\d\w*)$`,
	)
	diskFact = lazy.Regexp(`^blockdevice_(\w+)_(model|size|vendor)$`)
)

// Successor names the structured fact that replaces a legacy one, or gives "". With exact, the two always have one
// value.
func Successor(fact string) (name string, exact bool) {
	if name, ok := exactFacts[fact]; ok {
		return name, true
	}
	if match := interfaceFact().FindStringSubmatch(fact); match != nil {
		return "networking.interfaces." + match[2] + "." + strings.Replace(match[1], "address", "", 1), false
	}
	if match := diskFact().FindStringSubmatch(fact); match != nil {
		return "disks." + match[1] + "." + strings.Replace(match[2], "size", "size_bytes", 1), false
	}
	return nearFacts[fact], false
}
