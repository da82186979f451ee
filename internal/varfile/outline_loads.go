package varfile

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

// An outline names only the files and roles that exist, since a message about a missing one would show private text.

func exists(files *vfs.FS, parts ...string) bool {
	_, err := files.Stat(filepath.Join(parts...))
	return err == nil
}

// outlineOfLoad stands for an include_vars. One whose file is not plainly named may load any file.
func outlineOfLoad(files *vfs.FS, f *File, args *yaml.Node) string {
	if into := source.Text(source.Get(args, "name")); plainName().MatchString(into) {
		return fmt.Sprintf("- {set_fact: {%q: !vault ''}, when: now()}\n", into)
	}
	name := cmp.Or(source.Text(args), source.Text(source.Get(args, "file")))
	holds := func(folder string) bool { return exists(files, f.Dir(), folder, name) }
	if name == "" || !holds(".") && !holds("vars") && !holds("../vars") {
		name = "{{ now() }}"
	}
	return fmt.Sprintf("- {include_vars: {file: %q}, when: now()}\n", name)
}

// outlineOfCall stands for an include_role or import_role.
func outlineOfCall(files *vfs.FS, f *File, args, vars *yaml.Node) string {
	role := cmp.Or(source.Text(source.Get(args, "name")), strings.TrimPrefix(source.Text(args), "name="))
	dir := roleNear(files, f, role)
	if dir == "" {
		return ""
	}
	options := fmt.Sprintf("name: %q, public: true", role)
	for _, folder := range []string{"tasks", "vars", "defaults"} {
		from := source.Text(source.Get(args, folder+"_from"))
		if from != "" && (exists(files, dir, folder, from) || exists(files, dir, folder, from+".yml")) {
			options += fmt.Sprintf(", %s_from: %q", folder, from)
		}
	}
	return fmt.Sprintf("- {include_role: {%s}, vars: {%s}, when: now()}\n", options, withoutValues(vars))
}

// outlineOfMeta keeps the dependencies of a role's private meta file.
func outlineOfMeta(files *vfs.FS, f *File) string {
	var entries strings.Builder
	for _, entry := range source.Items(source.Get(f.Root(), "dependencies")) {
		role := source.Text(cmp.Or(source.Get(entry, "role"), source.Get(entry, "name"), entry))
		if roleNear(files, f, role) != "" {
			vars := withoutValues(source.Get(entry, "vars"))
			fmt.Fprintf(&entries, "- {role: %q, when: now(), vars: {%s}, %s}\n", role, vars, withoutValues(entry))
		}
	}
	if entries.Len() == 0 {
		return ""
	}
	return outlineStart + "dependencies:\n" + entries.String()
}

// withoutValues writes the names of a mapping's variables as the entries of another.
func withoutValues(mapping *yaml.Node) string {
	var entries []string
	for key := range source.Pairs(mapping) {
		switch key.Value {
		case "role", "name", "when", "vars", "tags":
		default:
			if plainName().MatchString(key.Value) {
				entries = append(entries, fmt.Sprintf("%q: !vault ''", key.Value))
			}
		}
	}
	return strings.Join(entries, ", ")
}

// roleNear returns the folder of a role in a roles folder above a file, or "".
func roleNear(files *vfs.FS, f *File, role string) string {
	for dir := f.Dir(); role != "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(files, dir, "roles", role) {
			return filepath.Join(dir, "roles", role)
		}
	}
	return ""
}
