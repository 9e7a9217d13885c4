package gate

import (
	"os"
	"slices"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/facts"
	"github.com/interlock/interlock/internal/home"
	"github.com/interlock/interlock/policy"
)

// situate settles where j's action would run, and in which project.
func (j *judgement) situate() {
	a := &j.action
	if j.facts.Env.Blind || a.Elsewhere {
		return
	}
	// If there is no such folder the action runs in some other, so what is absent here proves nothing.
	// Our own tools are the exception: undo works on a project that is gone.
	info, err := os.Stat(a.Cwd)
	missing, ownTool := err != nil || !info.IsDir(), a.Kind == assess.KindTool && a.Server == "interlock"
	if missing && !ownTool && !slices.Contains(a.Folders, assess.Anywhere) {
		if len(a.Folders) == 0 {
			a.Folders = []string{a.Cwd}
		}
		a.Folders = append(slices.Clip(a.Folders), assess.Anywhere)
	}
	j.facts.Env = facts.InSession(j.facts.Env, *a, func(env assess.Env) (ends, files []string) {
		d, _ := assess.Assess(*a, assess.Facts{Env: env}, policy.Default())
		for _, e := range d.Effects {
			if e.Kind.OnFile() && !slices.Contains(e.Traits, policy.Remote) {
				files = append(files, e.Target)
			}
		}
		return d.Ends.Succeeded, files
	})
}

// appendProjects adds the policies of the session's other projects, which can only tighten.
func appendProjects(layers []policy.Layer, env *assess.Env) (_ []policy.Layer, err error) {
	for i := 0; i < len(env.Projects) && err == nil; i++ {
		layers, err = appendLayer(layers, policy.Layer{Name: home.ProjectPolicy(env.Projects[i]), Repository: true})
	}
	return layers, err
}
