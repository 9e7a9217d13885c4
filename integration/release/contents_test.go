//go:build integration

package release

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/testkit"
)

type file struct {
	mode fs.FileMode
	data []byte
}

func unpack(name string, archive []byte) map[string]file {
	files := map[string]file{}
	if strings.HasSuffix(name, ".zip") {
		for _, f := range must(zip.NewReader(bytes.NewReader(archive), int64(len(archive)))).File {
			files[f.Name] = file{f.Mode(), must(io.ReadAll(must(f.Open())))}
		}
		return files
	}
	for r := tar.NewReader(must(gzip.NewReader(bytes.NewReader(archive)))); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		files[must(header, err).Name] = file{header.FileInfo().Mode(), must(io.ReadAll(r))}
	}
}

func TestPackContents(t *testing.T) {
	dir := dist(t)
	platforms := []string{"linux_amd64"}
	if allPlatforms {
		platforms = append(platforms, "linux_arm64", "darwin_amd64", "darwin_arm64", "windows_amd64", "windows_arm64")
	}
	sums := string(must(os.ReadFile(filepath.Join(dir, "checksums.txt"))))
	if strings.Count(sums, "\n") != len(platforms) {
		t.Errorf("want a checksum for each of %v:\n%s", platforms, sums)
	}
	for _, platform := range platforms {
		t.Run(platform, func(t *testing.T) {
			folder, extension := "interlock_"+version+"_"+platform, ".tar.gz"
			if strings.HasPrefix(platform, "windows") {
				extension = ".zip"
			}
			archive := must(os.ReadFile(filepath.Join(dir, folder+extension)))
			if !strings.Contains(sums, fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), folder+extension)) {
				t.Errorf("its checksum is not among:\n%s", sums)
			}
			t.Logf("%.1f MB", float64(len(archive))/1e6)
			files := unpack(extension, archive)
			checkContents(t, platform, func(name string) file {
				f, ok := files[folder+"/"+name]
				if !ok {
					t.Errorf("%s is missing", name)
				}
				delete(files, folder+"/"+name)
				return f
			})
			if len(files) > 0 {
				t.Errorf("unexpected files: %v", slices.Sorted(maps.Keys(files)))
			}
		})
	}
}

// shipped lists the files of a checkout that an archive holds under the same names.
func shipped(t *testing.T, source string) []string {
	const fixture = "internal/record/audit/testdata/store-v1/"
	return strings.Fields(run(t, 0, build(t, source, nil, "git", "ls-files", "--error-unmatch",
		"LICENSE", "README.md", "CONTRIBUTING.md", "SECURITY.md", "docs", "server.json", "config/schema/*.json", ":(glob)policy/packs/*.yaml",
		"gate/example_test.go", "internal/advice/route/catalog.yaml", fixture+"bundle.jsonl", fixture+"checkpoint.txt")))
}

func TestPackContentsHoldWhatTheManualLinksTo(t *testing.T) {
	files := shipped(t, testkit.Root())
	link := regexp.MustCompile(`\]\(([\w./-]+)(?:#[\w-]+)?\)`)
	for _, page := range files {
		if path.Ext(page) != ".md" {
			continue
		}
		for _, m := range link.FindAllStringSubmatch(string(must(os.ReadFile(filepath.Join(testkit.Root(), page)))), -1) {
			target := path.Join(path.Dir(page), m[1])
			if !slices.ContainsFunc(files, func(name string) bool { return name == target || strings.HasPrefix(name, target+"/") }) {
				t.Errorf("%s links to %s, which the archive lacks: name it without a link, or add it to .goreleaser.yaml and to shipped", page, m[1])
			}
		}
	}
}

// checkContents takes from an archive each file that it should have.
func checkContents(t *testing.T, platform string, take func(name string) file) {
	source := clone(t)
	for _, name := range shipped(t, source) {
		want := must(os.ReadFile(filepath.Join(source, name)))
		if !bytes.Equal(take(name).data, want) {
			t.Errorf("%s differs from its source", name)
		}
		if second, isSchema := strings.CutPrefix(name, "config/"); isSchema && !bytes.Equal(take(second).data, want) {
			t.Errorf("%s differs from its source", second)
		}
	}
	for _, name := range []string{"interlock.bash", "_interlock", "interlock.fish", "interlock.ps1"} {
		if !bytes.Contains(take("completions/"+name).data, []byte("__complete")) {
			t.Errorf("%s is not a completion script", name)
		}
	}
	licences := string(take("THIRD_PARTY_LICENSES").data)
	for _, name := range programs() {
		if strings.HasPrefix(platform, "windows") {
			name += ".exe"
		}
		program := take(name)
		info, err := buildinfo.Read(bytes.NewReader(program.data))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		settings := map[string]string{}
		for _, s := range info.Settings {
			settings[s.Key] = s.Value
		}
		if settings["GOOS"]+"_"+settings["GOARCH"] != platform || settings["CGO_ENABLED"] != "0" || program.mode&0o111 != 0o111 {
			t.Errorf("%s has mode %v and was built with %v", name, program.mode, settings)
		}
		if allPlatforms && bytes.Contains(program.data, []byte(source)) {
			t.Errorf("%s holds the path that it was built in", name)
		}
		for _, module := range info.Deps {
			if !strings.Contains(licences, "==== "+module.Path+":") {
				t.Errorf("%s contains %s without its licence", name, module.Path)
			}
		}
	}
}
