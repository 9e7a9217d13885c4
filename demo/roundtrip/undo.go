package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// takeBack plays an agent whose test suite deletes a file that no rule could have foreseen,
// and then the person who puts it back.
func (d *demo) takeBack(ctx context.Context) error {
	const work = "a morning of notes, in no commit\n"
	project := filepath.Join(d.home, "project")
	notes := filepath.Join(project, "notes.txt")
	if err := os.Mkdir(project, 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(notes, []byte(work), 0o644); err != nil {
		return err
	}
	var transcript strings.Builder
	run := func(stdin, want string, args ...string) error {
		cmd := d.command(ctx, args...)
		cmd.Dir, cmd.Stdin = project, strings.NewReader(stdin)
		output, err := cmd.Output()
		fmt.Fprintf(&transcript, "$ interlock %s\n%s\n", strings.Join(args, " "), output)
		if err == nil && !strings.Contains(string(output), want) {
			err = fmt.Errorf("it does not say %q", want)
		}
		if err != nil {
			return fmt.Errorf("interlock %s: %w\n%s", strings.Join(args, " "), err, output)
		}
		return nil
	}
	hook := func(event, want string) error {
		const payload = `{"hook_event_name":%q,"session_id":"demo","tool_use_id":"1","cwd":%q,"tool_name":"Bash","tool_input":{"command":"npm test"}}`
		return run(fmt.Sprintf(payload, event, filepath.ToSlash(project)), want, "hook", "claude")
	}

	if err := hook("PreToolUse", "{}"); err != nil {
		return err
	}
	if err := os.Remove(notes); err != nil {
		return err
	}
	if err := hook("PostToolUse", "deleted notes.txt"); err != nil {
		return err
	}
	fmt.Println("[demo] PASS: npm test is allowed and deletes notes.txt, and the agent is told at once")
	if err := run("", "1 file is back", "undo", "--yes"); err != nil {
		return err
	}
	if back, _ := os.ReadFile(notes); string(back) != work {
		return fmt.Errorf("notes.txt holds %q after the undo", back)
	}
	fmt.Println("[demo] PASS: interlock undo brings it back, byte for byte")
	return d.save("7_undo.txt", []byte(transcript.String()))
}
