package lsp

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/lint"
)

func TestFindingsFollowUnsavedText(t *testing.T) {
	for _, e := range encodings {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			c := newClient(t, project)
			same(t, c.initialize(capabilities(e), c.dir).Capabilities.PositionEncoding, e)
			c.openWith("site.yml", strings.ReplaceAll(c.text("site.yml"), "\n", lineEnd))
			c.findings("site.yml")

			c.replace("site.yml", "listen_port", "listen_prot")
			found := c.findings("site.yml", "undefined-variable")[0]
			same(t, found.Range, c.rangeOf("site.yml", "listen_prot"))
			same(t, found.Severity, 2)
			contains(t, found.Message, "did you mean listen_port?", "\nfix: ")
			related := found.RelatedInformation[0].Location
			contains(t, c.text(c.name(related.URI)), "listen_port: 80")

			c.close("site.yml")
			c.findings("site.yml")
		}
	}
}

func TestAnEditReachesOtherOpenFiles(t *testing.T) {
	c := start(t, project)
	c.open("site.yml")
	c.replace("site.yml", "listen_port", "listen_prot")
	c.findings("site.yml", "undefined-variable")
	c.openWith("group_vars/all.yml", "listen_prot: 1\n")
	c.findings("site.yml")
	c.close("group_vars/all.yml")
	c.findings("site.yml", "undefined-variable")
}

func TestRelatedPlacesForAPlainClient(t *testing.T) {
	c := newClient(t, project)
	call[any](c, "initialize", object{"rootUri": uriOf(c.dir)})
	c.openWith("site.yml", strings.ReplaceAll(c.text("site.yml"), "port", "prot"))
	contains(t, c.findings("site.yml", "undefined-variable")[0].Message, ".yml:1: listen_port is defined here")
}

const otherHosts = `
-- argo/workflow.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Workflow
spec:
  entrypoint: main
  templates:
    - name: main
      inputs: {parameters: [{name: message, value: hello}]}
      container: {image: alpine, args: ["{{=inputs.parameters.mesage}}"]}
-- chart/Chart.yaml --
name: jobs
-- chart/templates/workflow.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Workflow
spec:
  templates: [{container: {args: ["{{workflow.name}}"]}}]
-- salt/nginx/init.sls --
nginx:
  pkg.installed:
    - name: nginx
    {%- if pillar.get('refresh') %}
    - refresh: true
    {%- endif %}
-- puppet/hiera.yaml --
version: 5
hierarchy:
  - {name: family, path: "os/%{::osfamily}.yaml"}
-- puppet/data/os/RedHat.yaml --
apache::package: httpd
`

func TestEveryHostWithAndWithoutAFolder(t *testing.T) {
	for _, folders := range []int{0, 1} {
		c := newClient(t, project+otherHosts)
		c.initialize(capabilities(), []string{c.dir}[:folders]...)
		c.open("site.yml")
		c.replace("site.yml", "listen_port", "listen_prot")
		for name, rule := range map[string]string{
			"argo/workflow.yaml":            "argo-unknown-variable",
			"chart/templates/workflow.yaml": "delimiter-clash",
			"salt/nginx/init.sls":           "whitespace-setting",
			"puppet/hiera.yaml":             "hiera-legacy-fact",
		} {
			c.open(name)
			c.findings(name, rule)
		}
		c.findings("site.yml", "undefined-variable")
	}
}

func TestWorkspaceFoldersComeAndGo(t *testing.T) {
	c := newClient(t, project)
	c.initialize(capabilities())
	c.open("site.yml")
	for _, event := range []string{"added", "removed"} {
		c.notify("workspace/didChangeWorkspaceFolders", object{"event": object{event: []object{{"uri": uriOf(c.dir)}}}})
		c.replace("site.yml", "listen_port", "listen_prot")
		c.findings("site.yml", "undefined-variable")
		same(t, len(c.server.currentView().folders) == 1, event == "added")
		c.replace("site.yml", "listen_prot", "listen_port")
		c.findings("site.yml")
	}
}

func TestNoFindingsForAnotherVersion(t *testing.T) {
	c := start(t, project)
	c.open("site.yml")
	names := []string{"listen_port", "listen_prot"}
	for i := range 61 {
		c.replace("site.yml", names[i%2], names[1-i%2])
		if i%10 == 0 {
			c.findings("site.yml", "undefined-variable")
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	latest := 0
	for _, sent := range c.published[c.path("site.yml")] {
		if *sent.Version <= latest || len(sent.Diagnostics) != 1-*sent.Version%2 {
			t.Errorf("after version %d came version %d with %v", latest, *sent.Version, sent.Diagnostics)
		}
		latest = *sent.Version
	}
}

// told writes a file, and tells the server as a client that watches files does.
func (c *client) told(name, text string) {
	c.t.Helper()
	c.write(name, text)
	c.notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": c.uri(name), "type": 2}}})
}

func TestLevelsAndTheBaseline(t *testing.T) {
	c := start(t, project)
	c.write("site.yml", strings.ReplaceAll(c.text("site.yml"), "port", "prot"))
	c.open("site.yml")
	c.findings("site.yml", "undefined-variable")
	for level, severity := range map[string]int{"error": 1, "note": 3} {
		c.told(".varmigrate.yaml", "rules: {undefined-variable: off}\n")
		c.findings("site.yml")
		c.told(".varmigrate.yaml", "rules: {undefined-variable: "+level+"}\n")
		same(t, c.findings("site.yml", "undefined-variable")[0].Severity, severity)
	}
	result, err := lint.Paths(t.Context(), []string{c.dir}, lint.Options{})
	c.must(err)
	c.must(result.WriteBaseline(c.path("accepted.json")))
	c.told(".varmigrate.yaml", "baseline: accepted.json\n")
	c.findings("site.yml")
}

func TestBadSettingsAreSaidAndSurvived(t *testing.T) {
	c := start(t, project)
	c.open("site.yml")
	c.openWith(".varmigrate.yaml", "")
	for _, settings := range []string{"rules: {no-such-rule: error}\n", "no-such-key: 1\n", "rules: {\n"} {
		c.retype(".varmigrate.yaml", "# settings\n"+settings)
		if own := c.findings(".varmigrate.yaml", "")[0]; own.Range.Start.Line == 0 {
			t.Errorf("%q gives %+v", settings, own)
		}
		contains(t, c.findings("site.yml", "")[0].Message, "this file is not checked: ", ".varmigrate.yaml:")
		c.retype(".varmigrate.yaml", "")
		c.findings("site.yml")
	}
}

func TestChangesOnDisk(t *testing.T) {
	for _, watches := range []bool{true, false} {
		c := newClient(t, project)
		c.initialize(object{"workspace": object{"didChangeWatchedFiles": object{"dynamicRegistration": watches}}}, c.dir)
		c.openWith("site.yml", strings.ReplaceAll(c.text("site.yml"), "port", "prot"))
		c.findings("site.yml", "undefined-variable")
		same(t, strings.Contains(c.received("client/registerCapability"), `"globPattern":"**/*"`), watches)
		if watches {
			c.told("host_vars/web1.yml", "listen_prot: 1\n")
		} else {
			c.write("host_vars/web1.yml", "listen_prot: 1\n")
		}
		c.findings("site.yml")
		c.must(os.Remove(c.path("host_vars/web1.yml")))
		c.findings("site.yml", "undefined-variable")
	}
}

func TestHalfTypedFiles(t *testing.T) {
	c := start(t, project)
	c.open("site.yml")
	whole := c.text("site.yml")
	for end := range whole {
		c.retype("site.yml", whole[:end])
		params := object{
			"textDocument": object{"uri": c.uri("site.yml")},
			"position":     positionAfter(whole[:end], c.encoding),
		}
		for _, method := range []string{"hover", "completion", "definition", "prepareRename", "codeAction"} {
			call[any](c, "textDocument/"+method, params)
		}
	}
	c.retype("site.yml", strings.Replace(whole, `}}"}`, "", 1))
	c.eventually(func() error {
		c.mu.Lock()
		defer c.mu.Unlock()
		all := c.published[c.path("site.yml")]
		if len(all) > 0 && *all[len(all)-1].Version == c.versions["site.yml"] {
			if last := all[len(all)-1].Diagnostics; len(last) == 1 && last[0].Severity == 1 {
				return nil
			}
		}
		return fmt.Errorf("want one error at the end of %+v", all)
	})
	c.retype("site.yml", whole)
	c.findings("site.yml")
}

func TestADocumentThatIsNoFile(t *testing.T) {
	c := start(t, project)
	document := object{"uri": "untitled:Untitled-1", "version": 1, "text": "a: ["}
	for _, method := range []string{"didOpen", "didChange", "didSave", "didClose"} {
		c.notify("textDocument/"+method, object{"textDocument": document})
		same(t, call[any](c, "textDocument/hover", object{"textDocument": document}), nil)
	}
}
