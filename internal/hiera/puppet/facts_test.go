package puppet

import "testing"

func TestRubyDefines(t *testing.T) {
	for code, want := range map[string]bool{
		"Facter.add(:domain) do":                                   true,
		"Facter.add :domain do":                                    true,
		`Facter.add("Domain") {`:                                   true,
		"Facter.add(\n  'domain',\n  weight: 1)":                   true,
		"Facter.add(:'domain')":                                    true,
		"::Facter::add('domain'.to_sym)":                           true,
		"Facter.add(%q(domain))":                                   true,
		"Facter.define_fact(:domain)":                              true,
		"Facter.fact(:domain).add do":                              true,
		"Facter['domain'].define_resolution(:site)":                true,
		"Facter.add('domain.part')":                                true,
		`Facter.add("do#{rest}")`:                                  true,
		"NAME = :domain\nFacter.add(NAME)":                         true,
		"{domain: 1}.each { |k, v| Facter.add(k) }":                true,
		`%i[a domain].each { |k| Facter.add("#{k}") }`:             true,
		"Facter.add(:site_domain)":                                 false,
		`Facter.add("site_#{name}")`:                               false,
		"# Facter.add(:domain)":                                    false,
		"Facter.add(:site) { setcode { Facter.value(:domain) } }":  false,
		"Facter.add(name) { setcode { Facter.value('domain') } }":  false,
		"Facter.add(name) { confine domain: 'a'; setcode { 'b' }}": false,
	} {
		if got := RubyDefines(code, "domain"); got != want {
			t.Errorf("%q: got %v", code, got)
		}
	}
}

func TestExternalDefines(t *testing.T) {
	for text, want := range map[string]bool{
		"domain=a": true, "---\ndomain: a": true, `{"domain": "a"}`: true, `echo "domain=$x"`: true, "FACTER_domain=a": true,
		"site_domain=a": false, "# domain=a": false, "site=domain": false, "include domain::join": false,
	} {
		if got := ExternalDefines(text, "domain"); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
