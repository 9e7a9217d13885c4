package host

import (
	"slices"
	"strings"
)

// A Class is what one of a host's own tools does.
type Class int

// The classes.
const (
	Unknown Class = iota
	Run           // runs a shell command
	Type          // sends text to a running shell
	Read
	Search
	Write
	Edit
	Patch
	Remove
	Editor // reads, writes or edits, as its "command" says
	Inert  // touches nothing; its arguments are prose or patterns, and go unjudged
)

// Tools holds the names of a host's tools of each class, separated by spaces.
type Tools [Inert + 1]string

func (t *Tools) classOf(tool string) Class {
	for class, names := range t {
		for name := range strings.FieldsSeq(names) {
			if name == tool {
				return Class(class)
			}
		}
	}
	return Unknown
}

// Class returns what the call's tool does. Hosts copy each other's names, and rename their
// tools, so a name that the host's own list lacks is looked up in the others'.
func (c Call) Class() Class {
	if c.server != "" {
		return Unknown
	}
	for _, h := range slices.Concat([]*Host{c.Host}, known) {
		if class := h.Tools.classOf(c.Tool); class != Unknown {
			return class
		}
	}
	return Unknown
}
