// Command release builds static archives with their checksums:
//
//	go run ./internal/tools/release [-o DIR] [-only OS/ARCH] VERSION
//
// With -notices it prints what THIRD_PARTY_NOTICES must hold.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const program = "./cmd/varmigrate"

var (
	platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}

	out  = flag.String("o", "dist", "the folder to write to")
	only = flag.String("only", "", "build for this platform alone")

	printNotices = flag.Bool("notices", false, "print the licences of all that is linked in, and build nothing")
)

func main() {
	flag.Parse()
	if *printNotices {
		text, err := notices()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Print(text)
		return
	}
	if flag.NArg() != 1 {
		log.Fatal("name the version, such as 0.2.0")
	}
	if *only != "" {
		platforms = []string{*only}
	}
	var sums []byte
	for _, platform := range platforms {
		name, data, err := archive(flag.Arg(0), platform)
		if err != nil {
			log.Fatalf("%s: %v", platform, err)
		}
		save(name, data)
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), name)
	}
	save("SHA256SUMS", sums)
}

func save(name string, data []byte) {
	if err := cmp.Or(os.MkdirAll(*out, 0o777), os.WriteFile(filepath.Join(*out, name), data, 0o666)); err != nil {
		log.Fatal(err)
	}
}

func archive(version, platform string) (name string, data []byte, err error) {
	system, processor, _ := strings.Cut(platform, "/")
	name = strings.Join([]string{"varmigrate", version, system, processor}, "-")
	stage, err := os.MkdirTemp("", "varmigrate-release-")
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = os.RemoveAll(stage) }()
	dir := filepath.Join(stage, name)
	linking := "-s -w -X main.release=" + version
	build := goFor(platform, "build", "-trimpath", "-ldflags", linking, "-o", dir+string(filepath.Separator), program)
	if err := cmp.Or(build.Run(), addManual(dir)); err != nil {
		return "", nil, err
	}
	var packed bytes.Buffer
	if system == "windows" {
		files := zip.NewWriter(&packed)
		err = cmp.Or(files.AddFS(os.DirFS(stage)), files.Close())
		return name + ".zip", packed.Bytes(), err
	}
	compressed := gzip.NewWriter(&packed)
	files := tar.NewWriter(compressed)
	err = cmp.Or(files.AddFS(os.DirFS(stage)), files.Close(), compressed.Close())
	return name + ".tar.gz", packed.Bytes(), err
}

// goFor prepares a go command for a static program on a platform.
func goFor(platform string, args ...string) *exec.Cmd {
	system, processor, _ := strings.Cut(platform, "/")
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor)
	cmd.Stderr = os.Stderr
	return cmd
}

func addManual(dir string) error {
	for _, name := range []string{"README.md", "CHANGELOG.md", "THIRD_PARTY_NOTICES"} {
		text, err := os.ReadFile(name)
		if err := cmp.Or(err, os.WriteFile(filepath.Join(dir, name), text, 0o666)); err != nil {
			return err
		}
	}
	return cmp.Or(
		os.CopyFS(filepath.Join(dir, "docs"), os.DirFS("docs")),
		os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("examples")),
	)
}
