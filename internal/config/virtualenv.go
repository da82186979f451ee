package config

import "path/filepath"

// IsPythonEnvironment reports whether a folder is a virtualenv, a conda environment or Python's folder of packages.
// has reports whether the folder has a child of some name.
func IsPythonEnvironment(dir string, has func(name string) bool) bool {
	if name := filepath.Base(dir); name == "site-packages" || name == "dist-packages" {
		return true
	}
	// "python -m venv ." makes one of a project's own folder.
	return (has("pyvenv.cfg") || has("conda-meta")) && !has(".git") && !has("ansible.cfg")
}
