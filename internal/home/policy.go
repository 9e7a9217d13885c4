package home

import (
	"os"
	"path/filepath"
)

// ProjectPolicy is the policy file of the repository at workspace.
func ProjectPolicy(workspace string) string { return yamlFile(filepath.Join(workspace, ".interlock")) }

// yamlFile returns stem with the extension .yaml, or with .yml if only that file exists.
func yamlFile(stem string) string {
	exists := func(extension string) bool {
		_, err := os.Lstat(stem + extension)
		return err == nil
	}
	if exists(".yml") && !exists(".yaml") {
		return stem + ".yml"
	}
	return stem + ".yaml"
}
