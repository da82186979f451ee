module github.com/varmigrate/varmigrate

go 1.26.0

require (
	github.com/Knetic/govaluate v3.0.1-0.20250325060307-7625b7f8c03d+incompatible
	github.com/aymanbagabas/go-udiff v0.4.2
	github.com/bmatcuk/doublestar/v4 v4.10.7
	github.com/expr-lang/expr v1.18.1
	github.com/fatih/color v1.19.0
	github.com/sourcegraph/jsonrpc2 v0.2.5
	github.com/spf13/cast v1.10.0
	github.com/urfave/cli/v3 v3.14.0
	github.com/valyala/fasttemplate v1.2.2
	golang.org/x/sync v0.25.0
	golang.org/x/tools v0.53.0
	mvdan.cc/sh/v3 v3.15.0
	pgregory.net/rapid v1.3.0
)

require go.yaml.in/yaml/v4 v4.0.0

require (
	github.com/casbin/govaluate v1.11.0
	github.com/dlclark/regexp2 v1.12.0
	github.com/flosch/pongo2/v6 v6.0.0
	github.com/mattn/go-colorable v0.1.14 // indirect
	github.com/mattn/go-isatty v0.0.20
	github.com/rogpeppe/go-internal v1.16.0
	github.com/valyala/bytebufferpool v1.0.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.45.0
	gopkg.in/ini.v1 v1.68.0
)
