package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/interlock/interlock/assess"
	"github.com/interlock/interlock/internal/text/canon"
	"github.com/interlock/interlock/internal/text/jsonl"
)

// checkBatch answers each line before it reads the next, so that a program can
// keep one check running and talk to it.
func (c *checker) checkBatch(ctx context.Context, in io.Reader, out io.Writer) error {
	lines := jsonl.NewReader(asUTF8(in))
	status := exitOK
	for {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return exitWith(status)
		} else if err != nil {
			return err
		}
		result, err := c.checkLine(ctx, line)
		if err != nil {
			result, status = checked{Error: assess.Mask(err.Error())}, exitUsage
		}
		result.ID = line.ID()
		if err := printJSONLine(out, result); err != nil {
			return err
		}
	}
}

func (c *checker) checkLine(ctx context.Context, line jsonl.Line) (checked, error) {
	if line.TooLong() {
		return checked{}, canon.SizeError(canon.MaxBytes)
	}
	var request struct {
		ID json.RawMessage `json:"id"`
		assess.Action
	}
	if err := canon.Decode(line.Text, &request); err != nil {
		return checked{}, err
	}
	return c.judge(ctx, request.Action, c.explain)
}
