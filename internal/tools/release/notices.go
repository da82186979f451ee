package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const noticesHeading = `Third-party notices

The varmigrate program holds the software below, on at least one of the platforms that it is built for.
To write this file anew, run: go run ./internal/tools/release -notices > THIRD_PARTY_NOTICES
`

var (
	licenceName = regexp.MustCompile(`(?i)^(licen[sc]e|copying)([-_]\w+)?(\.md|\.txt)?$`)
	noticeName  = regexp.MustCompile(`(?i)^(notice|patents|attrib|authors|copyright)(\.md|\.txt)?$`)
)

// A linkedPackage is what go list tells of a package.
type linkedPackage struct {
	Dir      string
	Standard bool
	Module   struct {
		Path, Version, Dir string
		Main               bool
	}
}

// notices returns the licences and notices of all that is linked into the program on any platform.
func notices() (string, error) {
	goRoot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return "", err
	}
	paths := map[string]string{} // by title
	for _, platform := range platforms {
		packages, err := linkedPackages(platform)
		if err != nil {
			return "", fmt.Errorf("%s: %w", platform, err)
		}
		for _, linked := range packages {
			if err := linked.addNotices(paths, strings.TrimSpace(string(goRoot))); err != nil {
				return "", err
			}
		}
	}
	var all strings.Builder
	all.WriteString(noticesHeading)
	rule := strings.Repeat("=", 80)
	for _, title := range slices.Sorted(maps.Keys(paths)) {
		text, err := os.ReadFile(paths[title])
		if err != nil {
			return "", err
		}
		lines := strings.Trim(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
		fmt.Fprintf(&all, "\n%s\n%s\n%s\n\n%s\n", rule, title, rule, lines)
	}
	return all.String(), nil
}

// linkedPackages leaves out varmigrate's own.
func linkedPackages(platform string) ([]linkedPackage, error) {
	listing, err := goFor(platform, "list", "-deps", "-json=Dir,Standard,Module", program).Output()
	if err != nil {
		return nil, err
	}
	var packages []linkedPackage
	decoder := json.NewDecoder(bytes.NewReader(listing))
	for {
		var linked linkedPackage
		if err := decoder.Decode(&linked); errors.Is(err, io.EOF) {
			return packages, nil
		} else if err != nil {
			return nil, err
		}
		if !linked.Module.Main {
			packages = append(packages, linked)
		}
	}
}

// addNotices looks in each folder from the package's up to its module's, since copied code keeps its own licence.
func (p linkedPackage) addNotices(paths map[string]string, goRoot string) error {
	owner := p.Module.Path + " " + p.Module.Version
	top := p.Module.Dir
	if p.Standard {
		// Without a version, so that a new release of Go does not by itself outdate the file.
		owner = "Go's standard library and runtime"
		top = goRoot
	}
	licensed := false
	for dir := p.Dir; top != "" && strings.HasPrefix(dir, top); dir = filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			isLicence := licenceName.MatchString(entry.Name())
			if entry.IsDir() || !isLicence && !noticeName.MatchString(entry.Name()) {
				continue
			}
			licensed = licensed || isLicence
			path := filepath.Join(dir, entry.Name())
			paths[owner+": "+filepath.ToSlash(path[len(top)+1:])] = path
		}
	}
	if !licensed {
		return fmt.Errorf("%s: no licence in %s or above it", owner, p.Dir)
	}
	return nil
}
