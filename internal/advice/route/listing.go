package route

import (
	"cmp"
	"slices"
	"strings"
)

// ListQuery selects part of the catalog.
type ListQuery struct {
	Type         string `json:"type,omitempty"`
	Availability string `json:"availability,omitempty"`
}

// A Listing holds tools, skills or both.
type Listing struct {
	Count    int      `json:"count"`
	Tools    []Entry  `json:"tools,omitzero"`
	Skills   []Skill  `json:"skills,omitzero"`
	Warnings []string `json:"warnings"`
}

// List returns entries, each with the reason that it may be passed over.
func (r *Router) List(q ListQuery, seen []SeenTool) (Listing, error) {
	kind := cmp.Or(q.Type, "tools")
	if !slices.Contains([]string{"tools", "skills", "all"}, kind) {
		return Listing{}, badf("type must be tools, skills or all")
	}
	states := []string{"all", Builtin, Available, Unverified, Disabled, Unavailable}
	want := cmp.Or(q.Availability, "all")
	if !slices.Contains(states, want) {
		return Listing{}, badf("availability must be one of %s", strings.Join(states, ", "))
	}
	catalog, servers, err := r.load()
	if err != nil {
		return Listing{}, err
	}
	all := catalog.entries(servers, seen, nil)
	l := Listing{Warnings: warningsAbout(all, servers)}
	if kind != "skills" {
		l.Tools = slices.DeleteFunc(all, func(e Entry) bool { return want != "all" && e.Availability != want })
	}
	if kind != "tools" {
		l.Skills = slices.DeleteFunc(slices.Clone(r.loadSkills()), func(s Skill) bool { return want != "all" && s.Availability != want })
	}
	l.Count = len(l.Tools) + len(l.Skills)
	return l, nil
}

// Inventory sums up what a Router has read.
type Inventory struct {
	Tools        int `json:"tool_count"`
	UsableTools  int `json:"usable_tool_count"`
	BuiltinTools int `json:"builtin_tool_count"`
	// ServedTools counts those whose server is configured and switched on.
	ServedTools   int      `json:"available_tool_count"`
	Skills        int      `json:"skill_count"`
	SkippedSkills int      `json:"skipped_skill_count"`
	ConfigFiles   []string `json:"config_files"`
	Warnings      []string `json:"warnings"`
}

// Refresh reads the catalog, the hosts' settings and the skills again.
func (r *Router) Refresh(seen []SeenTool) (Inventory, error) {
	r.mu.Lock()
	r.catalog, r.skills = nil, nil
	r.mu.Unlock()
	catalog, servers, err := r.load()
	if err == nil {
		_, err = catalog.withVariables(r.EngineSet().Setting)
	}
	if err != nil {
		return Inventory{}, err
	}
	all := catalog.entries(servers, seen, nil)
	v := Inventory{Tools: len(all), ConfigFiles: append([]string{}, servers.files...), Warnings: warningsAbout(all, servers)}
	for _, e := range all {
		if e.usable() {
			v.UsableTools++
		}
		switch e.Availability {
		case Builtin:
			v.BuiltinTools++
		case Available:
			v.ServedTools++
		}
	}
	for _, s := range r.loadSkills() {
		if s.Availability == Available {
			v.Skills++
		} else {
			v.SkippedSkills++
		}
	}
	return v, nil
}
