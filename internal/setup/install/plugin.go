package install

import (
	_ "embed"
	"encoding/json"
	"errors"
	"strings"

	"github.com/interlock/interlock/internal/host"
)

//go:embed plugin.js
var pluginSource string

func (in *Installer) addPlugin(old []byte) (revision, error) {
	argv, err := json.Marshal(in.hookArgv(host.OpenCode))
	if err != nil {
		return revision{}, err
	}
	source := strings.Replace(pluginSource, host.PluginMarker+"[]", host.PluginMarker+string(argv), 1)
	switch {
	case string(old) == source:
		return revision{}, nil
	case len(old) == 0:
		return revision{content: []byte(source), changes: []string{"add the plugin"}}, nil
	case host.PluginCommand(old) == nil:
		return revision{}, errors.New("it is not interlock's plugin; rename it and run this again")
	}
	return revision{content: []byte(source), changes: []string{"update the plugin"}}, nil
}

func removePlugin(old []byte) (revision, error) {
	if host.PluginCommand(old) == nil {
		return revision{}, nil
	}
	return revision{remove: true, changes: []string{"remove the plugin"}}, nil
}
