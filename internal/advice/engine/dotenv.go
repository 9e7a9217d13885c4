package engine

import (
	"path/filepath"
	"strings"

	"github.com/interlock/interlock/internal/text/bounded"
	"github.com/interlock/interlock/internal/text/textfile"
)

type setting struct {
	value string
	// fromProject marks a value that anyone who can commit to the project could have chosen.
	fromProject bool
}

// ForRouting returns a Set that also takes SYSTEMONE_* settings from the .env
// in projectDir and then from the one in userDir. The environment always wins.
func (s *Set) ForRouting(projectDir, userDir string) *Set {
	r := &Set{Config: s.Config, shared: s.shared, routing: true, dotenv: map[string]setting{}}
	if off := strings.ToLower(s.env("SYSTEMONE_NO_DOTENV")); off != "" && off != "0" && off != "false" {
		return r
	}
	for _, dir := range []string{userDir, projectDir} {
		if dir == "" {
			continue
		}
		// A .env that cannot be read is somebody else's: a virtual environment's folder, or a secret manager's pipe.
		text, _ := ReadText(filepath.Join(dir, ".env"), 1<<20)
		for name, value := range parseDotenv(text) {
			r.dotenv[name] = setting{value, dir != userDir}
		}
	}
	return r
}

// Setting returns a variable from the environment or, when routing, a .env file.
func (s *Set) Setting(name string) string { return s.lookup(name).value }

func (s *Set) lookup(name string) setting {
	if value := s.env(name); value != "" {
		return setting{value: value}
	}
	return s.dotenv[name]
}

func (s *Set) env(name string) string { return strings.TrimSpace(s.Getenv(name)) }

// parseDotenv keeps only SYSTEMONE_* names. It expands nothing, so a file
// cannot borrow a key with $NAME.
func parseDotenv(text string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if value != "" && strings.ContainsAny(value[:1], "\"'`") {
			value, _, _ = strings.Cut(value[1:], value[:1])
		} else {
			value, _, _ = strings.Cut(" "+strings.ReplaceAll(value, "\t", " "), " #")
		}
		if value = strings.TrimSpace(value); value != "" && strings.HasPrefix(name, "SYSTEMONE_") {
			values[name] = value
		}
	}
	return values
}

// ReadText reads a regular text file of at most limit bytes. It never waits on a pipe or a device.
func ReadText(path string, limit int) (string, error) {
	data, err := bounded.ReadFile(path, limit)
	return textfile.Decode(data), err
}
