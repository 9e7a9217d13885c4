package cmdline

import (
	"slices"
	"strings"
)

// maxCluster is the most one-letter flags that MatchSurely takes a word to hold.
// A longer word is more likely one flag, such as -Force or -refresh.
const maxCluster = 4

// MatchSurely is Match for a pattern that excuses a command, and so must not fit by accident.
// The operand that it ends in may not be a flag's value, as get is in "-a get flushall";
// a flag may not be followed by "false"; and -c is not found in -Force. switches are
// the flags known to take no value. A pattern with "..." looks at flags' values too.
func MatchSurely(pattern string, args, switches []string) (end int, ok bool) {
	sure := slices.Clone(args)
	for i, arg := range args {
		oneDashWord := len(arg) > 1+maxCluster && arg[1] != '-' // such as -Force
		switch {
		case !IsFlag(arg) || strings.Contains(arg, "="):
		case slices.Contains(switches, arg) && !strings.Contains(pattern, arg):
			sure[i] = "--" // still a flag, but with no value to pass over
		case i+1 < len(args) && strings.EqualFold(args[i+1], "false"):
			sure[i] += "=false"
		case oneDashWord && !strings.Contains(pattern, arg) && !strings.Contains(pattern, arg[:2]+"="):
			sure[i] = "-" + arg // as a long flag, it is not read as a cluster
		}
	}
	end, ok = Match(pattern, sure)
	endsInValue := ok && mayBeValue(sure, end-1)
	if !endsInValue || strings.Contains(pattern, "...") {
		return end, ok
	}
	sure[end-1] = "" // the same word may come again, as the operand
	end, ok = Match(pattern, sure)
	return end, ok && !mayBeValue(sure, end-1)
}
