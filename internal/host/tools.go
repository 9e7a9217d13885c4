package host

import (
	"bytes"
	"fmt"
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

// Class returns what the call's tool does. A name that the host's own list lacks is looked up
// in those of the hosts that others copy.
func (c Call) Class() Class {
	if c.server != "" {
		return Unknown
	}
	if class := c.Host.Tools.classOf(c.Tool); class != Unknown {
		return class
	}
	for _, h := range known {
		// Names like "sql" or "execute" are too common to go unjudged in another host.
		if class := h.Tools.classOf(c.Tool); h.lends && class != Unknown && (class != Inert || h == &claude) {
			return class
		}
	}
	return Unknown
}

// Arguments reads the arguments of one of the host's own tools, under their common names.
func (h *Host) Arguments(data []byte) (Object, error) {
	args, err := ParseObject(data)
	for pair := range strings.FieldsSeq(h.spellings) {
		own, common, _ := strings.Cut(pair, "=")
		if args.Has(own) && args.Has(common) && !bytes.Equal(args[own], args[common]) {
			return nil, fmt.Errorf("the arguments give %q twice, with different values", own)
		}
		if args.Has(own) {
			args[common] = args[own]
		}
	}
	return args, err
}

// readAll makes a call that reads some files into one action: a read, or else a cat.
func (c *Call) readAll(paths []string) {
	if len(paths) == 1 {
		c.Args = Members{"path", paths[0]}.encode()
	} else if len(paths) > 1 {
		c.Tool, c.Args = "bash", Members{"command", "cat -- " + quoteAll(paths)}.encode()
	}
}

func quoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if rest, inHome := strings.CutPrefix(word, "~/"); inHome {
			quoted[i] = "~/" + posix.quote(rest)
		} else {
			quoted[i] = posix.quote(word)
		}
	}
	return strings.Join(quoted, " ")
}
