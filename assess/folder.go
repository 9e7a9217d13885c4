package assess

import (
	"slices"
	"strings"

	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/assess/internal/world"
)

// Anywhere is a folder, in [Action.Folders] and [Ends], that cannot be worked out. It may
// also be a part of one: "/tmp/build.*".
const Anywhere = "*"

// Ends lists the folders in which a command may leave its shell, by how it ends.
// A list is empty if the command cannot end that way.
type Ends struct{ Succeeded, Failed []string }

// dirsOf spells folders as the shell's reader does.
func dirsOf(folders []string) []string {
	dirs := make([]string, len(folders))
	for i, folder := range folders {
		dirs[i] = strings.ReplaceAll(world.Slashed(folder), Anywhere, shell.Filled)
	}
	return dirs
}

// ends says where the command that has been read leaves its shell.
func (r *run) ends() Ends {
	if r.action.Kind != KindShell {
		return Ends{}
	}
	succeeded, failed := r.script.Shell.Ends()
	if len(r.action.Folders) > 0 && max(len(succeeded), len(failed)) > 1 {
		r.world.AskAboutFolders() // a cd to one that exists cannot have failed
	}
	return Ends{r.folders(succeeded), r.folders(failed)}
}

func (r *run) folders(dirs []string) (folders []string) {
	for _, dir := range dirs {
		folder := shell.FillHoles(r.world.OnDrive(dir), Anywhere, Anywhere, Anywhere)
		if strings.HasPrefix(folder, Anywhere) {
			folder = Anywhere
		} else if name, fresh := strings.CutPrefix(folder, world.FreshTemp); fresh {
			folder = world.FreshTemp + Anywhere + strings.TrimLeft(name, "0123456789"+Anywhere)
		}
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}
