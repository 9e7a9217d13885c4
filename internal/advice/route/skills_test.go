package route

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func skill(name, description string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n---\nBODY\n"
}

func TestSkillIndex(t *testing.T) {
	c := scratch(t, nil, files{
		"project/app/.agents/skills/twice/SKILL.md":   skill("twice", "near"),
		".claude/skills/twice/SKILL.md":               skill("twice", "far"),
		"project/.opencode/skills/crlf/SKILL.md":      "\ufeff" + strings.ReplaceAll(skill("crlf", ">\n  folded\n  text"), "\n", "\r\n"),
		"project/.github/skills/colon/SKILL.md":       skill("colon", "Use when: asked"),
		".codex/skills/.system/deep/SKILL.md":         skill("deep", "nested"),
		".claude/skills/unnamed/SKILL.md":             "---\ndescription: by folder\n---",
		".config/opencode/skills/mismatch/SKILL.md":   skill("other", "x"),
		".gemini/skills/lower/skill.md":               skill("lower", "x"),
		".cursor/skills/huge/SKILL.md":                skill("huge", "x") + strings.Repeat("x", maxSkillBytes),
		".agents/skills/bare/SKILL.md":                "# no frontmatter",
		"elsewhere/escape/SKILL.md":                   skill("escape", "x"),
		"elsewhere/skills/through-the-root/SKILL.md":  skill("through-the-root", "x"),
		"project/.claude/skills/undescribed/SKILL.md": skill("undescribed", ""),
		"project/.cursor/keep":                        "",
	})
	for link, target := range map[string]string{
		"project/.claude/skills/escape": "elsewhere/escape", "project/.cursor/skills": "elsewhere/skills", ".claude/skills/loop": ".claude/skills",
	} {
		if err := os.Symlink(filepath.Join(c.Places.Home, target), filepath.Join(c.Places.Home, link)); err != nil {
			t.Skip("cannot make links:", err)
		}
	}
	l, err := New(c).List(ListQuery{Type: "skills"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var got string
	for _, s := range l.Skills {
		got += s.Name + "=" + s.Description + s.Reason + "\n"
	}
	want := []string{
		"twice=near\n", "twice=the skill of that name", "crlf=folded text\n", "colon=Use when: asked\n", "deep=nested\n", "unnamed=by folder\n",
		"mismatch=its name", "lower=the file must be named", "256 KiB", "bare=it does not start", "escape=it is a link", "undescribed=it has no description",
	}
	for _, part := range want {
		if !strings.Contains(got, part) || len(l.Skills) != len(want) {
			t.Fatalf("want %d skills, with %q, in:\n%s", len(want), part, got)
		}
	}
}

func TestSkillsAreReadOnlyWhenAskedFor(t *testing.T) {
	c := scratch(t, nil, nil)
	r := New(c)
	recommend := func() SkillAdvice {
		a, err := r.RecommendSkills(t.Context(), SkillQuestion{Task: Task{Query: "draft the release notes and changelog"}})
		if err != nil {
			t.Fatal(err)
		}
		return a
	}
	if _, err := r.Decide(t.Context(), Task{Query: "hello"}, nil); err != nil {
		t.Fatal(err)
	}
	write(t, c, files{".agents/skills/slides/SKILL.md": skill("slides", "Build a slide deck")})
	if a := recommend(); a.Considered != 1 || len(a.Recommendations) != 0 {
		t.Fatalf("got %+v", a)
	}
	write(t, c, files{".agents/skills/release/SKILL.md": skill("release", "Write release notes and a changelog")})
	if a := recommend(); a.Considered != 1 {
		t.Fatalf("before a refresh: %+v", a)
	}
	if v, err := r.Refresh(nil); err != nil || v.Skills != 2 {
		t.Fatalf("%+v, %v", v, err)
	}
	if got := recommend().Recommendations; len(got) != 1 || got[0].Priority != Required || !strings.HasSuffix(got[0].Path, filepath.Join("release", skillFile)) {
		t.Errorf("got %+v", got)
	}
}
