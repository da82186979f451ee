package hiera

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

type finding struct {
	Severity, Message string
	Line              int
	Fixable           bool
}

func lint(t *testing.T, dir, rule string, flags ...string) []finding {
	t.Helper()
	var out struct{ Findings []finding }
	result := program.Run(t, dir, "", append([]string{"lint", "--only", rule, "--format", "json"}, flags...)...)
	if err := json.Unmarshal([]byte(result.Stdout), &out); err != nil {
		t.Fatalf("%v\n%s", err, result.Stderr)
	}
	return out.Findings
}

const allowUsers = `-- facts.json --
{"host": "web1"}
-- hiera.yaml --
version: 5
hierarchy: [{name: node, path: "nodes/%{facts.host}.yaml"}, {name: common, path: common.yaml}]
-- data/common.yaml --
lookup_options: {ssh::options: {merge: {strategy: deep, knockout_prefix: '--'}}}
ssh::options: {AllowUsers: [myuser, otheruser]}
-- data/nodes/web1.yaml --
ssh::options: {AllowUsers: [--myuser]}
-- manifests/site.pp --
`

func TestCallsAreReportedJustWherePuppetLosesTheKnockout(t *testing.T) {
	var questions []question
	for _, call := range []string{
		"lookup(K)", "lookup(K, Hash, undef, {})", "lookup(K, {default_value => {}})", "lookup(K, Hash, {strategy => 'deep', knockout_prefix => '--'})",
		"lookup(K, Hash, 'deep', {})", "lookup(K, {merge => 'deep'})", "lookup({name => K, merge => 'deep'})", "K.lookup(Hash[String, Any], deep)",
		"lookup(K, Hash, 'first')", "lookup([K], Hash, 'hash')", "hiera(K)", "hiera_hash(K)",
	} {
		code := "$result = " + strings.ReplaceAll(call, "K", "'ssh::options'")
		questions = append(questions, question{Dir: unpack(t, allowUsers+code), Code: code})
	}
	const meant = `{"AllowUsers":["otheruser"]}`
	for i, answer := range askPuppet(t, questions) {
		got := answer.outcome()
		findings := lint(t, questions[i].Dir, "hiera-merge-override")
		shown := len(findings) == 1 &&
			strings.HasSuffix(
				strings.ReplaceAll(findings[0].Message, " ", ""),
				"itgives"+got+",andlookup_optionswouldgive"+meant,
			)
		if got == meant && len(findings) > 0 || got != meant && !shown {
			t.Errorf("%s gives %s %s, and the findings are %v", questions[i].Code, got, answer.Error, findings)
		}
	}
}

var legacyFacts = strings.Fields(
	`osfamily operatingsystem operatingsystemrelease operatingsystemmajrelease architecture hardwaremodel selinux
		hostname domain fqdn macaddress ipaddress ipaddress6 netmask netmask6 network network6 scope6 bios_vendor bios_version manufacturer productname
		processorcount physicalprocessorcount hardwareisa memorysize memoryfree memorysize_mb swapsize swapfree
		id gid rubyplatform rubysitedir rubyversion`,
)

// The facts are those of a made-up machine. Each legacy one has the value of the fact that Facter's source makes it an
// alias of.
func TestLegacyFactFixKeepsTheResult(t *testing.T) {
	printed, err := os.ReadFile("testdata/machine.json")
	if err != nil {
		t.Fatal(err)
	}
	var facts map[string]any
	if err := json.Unmarshal(printed, &facts); err != nil {
		t.Fatal(err)
	}
	var data strings.Builder
	for _, name := range legacyFacts {
		fmt.Fprintf(&data, "  %s: \"%%{::%[1]s} %%{%[1]s} %%{ facts.%[1]s } %%{scope('%[1]s')}\"\n", name)
	}
	archive := fmt.Sprintf(`-- facts.json --
%s
-- hiera.yaml --
version: 5
hierarchy:
  - {name: release, path: "%%{::operatingsystem}-%%{facts.operatingsystemmajrelease}.yaml"}
  - {name: family, mapped_paths: [osfamily, family, "family/%%{family}.yaml"]}
-- data/%s-%s.yaml --
lookup_options: {k: {merge: hash}}
k:
%s
-- data/family/%s.yaml --
k: {lower: level}
`, printed, facts["operatingsystem"], facts["operatingsystemmajrelease"], &data, facts["osfamily"])
	before := unpack(t, archive)
	after := unpack(t, archive)
	fixable := slices.DeleteFunc(lint(t, before, "hiera-legacy-fact"), func(f finding) bool { return !f.Fixable })
	lint(t, after, "hiera-legacy-fact", "--fix")
	if config, _ := os.ReadFile(
		filepath.Join(after, "hiera.yaml"),
	); len(fixable) < 40 ||
		strings.Count(string(config), "facts.os.") != 3 {
		t.Fatalf("%d findings have a fix, and the hierarchy is now\n%s", len(fixable), config)
	}
	answers := askPuppet(t, []question{{Dir: before, Key: "k"}, {Dir: after, Key: "k"}})
	if was, is := answers[0].outcome(), answers[1].outcome(); was != is || !strings.Contains(is, `"lower":"level"`) ||
		!strings.Contains(is, `"osfamily"`) {
		t.Errorf("before the fix: %s %s\nafter: %s %s", was, answers[0].Error, is, answers[1].Error)
	}
	t.Logf("%d fixes keep the result", len(fixable))
}
