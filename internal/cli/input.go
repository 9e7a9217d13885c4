package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/interlock/interlock/internal/text/bounded"
)

// maxTextFile bounds a policy, a checkpoint or a state. It is far above their own limits, which
// give the better message, so that indentation and UTF-16 fit.
const maxTextFile = 4 << 20

// inputName is how a message names a file argument.
func inputName(name string) string {
	if name == "-" {
		return "standard input"
	}
	return name
}

// openInput opens a file argument, which is standard input for "-".
func openInput(cmd *cobra.Command, name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(cmd.InOrStdin()), nil
	}
	return os.Open(name)
}

// readInput reads a file argument of at most limit bytes.
func readInput(cmd *cobra.Command, name string, limit int) ([]byte, error) {
	in, err := openInput(cmd, name)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return bounded.Read(inputName(name), in, limit)
}

// asUTF8 decodes a stream that starts with a byte order mark, as PowerShell's ">" writes one.
func asUTF8(in io.Reader) io.Reader {
	return transform.NewReader(in, unicode.BOMOverride(transform.Nop))
}
