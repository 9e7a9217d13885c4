package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/text/textfile"
)

// maxPayload is far above what a model can write. Cursor adds the whole of a file being read.
const maxPayload = 64 << 20

func readPayload(r io.Reader) (host.Object, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxPayload+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the payload: %w", err)
	}
	if len(data) > maxPayload {
		return nil, fmt.Errorf("the payload is larger than %d MiB", maxPayload>>20)
	}
	if bytes.IndexByte(data[:min(len(data), 4)], 0) >= 0 { // Windows PowerShell pipes UTF-16
		data = []byte(textfile.Decode(data))
	}
	data = bytes.TrimSpace(bytes.TrimLeft(data, "\ufeff"))
	switch {
	case len(data) == 0:
		return nil, errors.New("the payload on standard input is empty")
	case data[0] != '{' || !json.Valid(data):
		return nil, errors.New("the payload on standard input is not a JSON object")
	}
	return host.ParseObject(data)
}
