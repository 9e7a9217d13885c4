package programs

import (
	"path"

	"github.com/interlock/interlock/assess/internal/command"
	"github.com/interlock/interlock/assess/internal/lang/shell"
	"github.com/interlock/interlock/internal/pattern/cmdline"
)

// A savedPlan is the file in which the action has saved a Terraform plan.
type savedPlan struct{ file string }

// terraform knows that Terraform asks nothing before it applies a saved
// plan, and that nobody has read one that the same action saves.
func terraform(s *command.Script, c command.Command) {
	plan := command.State[savedPlan](s)
	line := cmdline.Syntax{Values: "-out -chdir -var -var-file -target"}.Parse(c.Params)
	operands := shell.Texts(c.Operands(line))
	if f, ok := line.Last("-out", "--out"); ok {
		plan.file = f.Value
	} else if len(operands) == 2 && operands[0] == "apply" && plan.file != "" && path.Clean(operands[1]) == path.Clean(plan.file) {
		s.As(c, c.Name, "apply", "-auto-approve")
	}
}
