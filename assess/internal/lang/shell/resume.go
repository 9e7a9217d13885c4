package shell

import "slices"

// This file is for the action's own shell, which may live on from one command to the next.

// follow reads the outermost script, and notes where it leaves the shell.
func (in *Interp) follow(c *Call, text string) Word {
	if in.Resumed { // where popd would take it is not known
		c.State.stack = slices.Repeat([][]string{{Filled}}, maxDirs)
	}
	start := c.State.Dirs
	out := in.Source(c, text)
	in.ended = result{ok: c.State, failed: c.failed}
	if in.exited != nil { // after which a host's new shell may start where the old one did
		left := *in.exited
		left.Dirs = slices.Concat(left.Dirs, start)
		in.ended = in.or(in.ended, unchanged(left))
	}
	return out
}

// Ends returns the folders in which the outermost script leaves its shell, if it succeeds and if it fails.
func (in *Interp) Ends() (succeeded, failed []string) {
	dirs := func(s State) []string {
		if s.dead {
			return nil
		}
		return s.Dirs
	}
	if unread := in.stopped || in.ended.failed.Dirs == nil; unread {
		return []string{Filled}, []string{Filled}
	}
	return dirs(in.ended.ok), dirs(in.ended.failed)
}
