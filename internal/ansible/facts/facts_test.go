package facts

import (
	"strings"
	"testing"
)

func TestKinds(t *testing.T) {
	for _, c := range []struct {
		names       string
		fact, magic bool
	}{
		{"os_family user_id python local default_ipv4 eth0 enp0s31f6 eth0_100 lo ssh_host_key_rsa_public", true, false},
		{"version check_mode play_hosts role_name", false, true},
		{"host user port ssh_host ssh_host_key_checking python_interpreter become_user facts loop loop_var distribution_mine env_file", false, false},
	} {
		for name := range strings.FieldsSeq(c.names) {
			if IsFact(name) != c.fact || IsMagic("ansible_"+name) != c.magic {
				t.Errorf("%s: fact %v, magic %v", name, IsFact(name), IsMagic("ansible_"+name))
			}
		}
	}
	for _, name := range Names() {
		if !IsFact(name) || IsMagic("ansible_"+name) {
			t.Errorf("%s is listed, but is not a fact alone", name)
		}
	}
}
