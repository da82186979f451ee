package jinjanames

import (
	"maps"
	"slices"
	"strings"
)

// redirectedFilters holds the short names that ansible-core's routing table hands on to a collection.
var redirectedFilters = strings.Fields(`cidr_merge comp_type5 gcp_kms_decrypt gcp_kms_encrypt hash_salt hwaddr ip4_hex
	ipaddr ipmath ipsubnet ipv4 ipv6 ipwrap json_query k8s_config_resource_name network_in_network network_in_usable
	next_nth_usable nthhost parse_cli parse_cli_textfsm parse_xml previous_nth_usable random_mac reduce_on_network slaac
	type5_pw vlan_parser`)

// IsRedirectedFilter reports whether ansible-core looks for a filter of this name in a collection.
func IsRedirectedFilter(name string) bool { return slices.Contains(redirectedFilters, Short(name)) }

// Filters lists the short names that work as filters, the redirected ones last.
func Filters() []string { return append(slices.Sorted(maps.Keys(filters)), redirectedFilters...) }

// Tests lists the short names of the tests, in order.
func Tests() []string { return slices.Sorted(maps.Keys(tests)) }
