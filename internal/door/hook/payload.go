package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"

	"github.com/interlock/interlock/internal/host"
	"github.com/interlock/interlock/internal/text/bounded"
)

// maxPayload is far above what a model can write. Cursor adds the whole of a file being read.
const maxPayload = 64 << 20

func readPayload(r io.Reader) (host.Object, error) {
	data, err := bounded.Read("the payload", r, maxPayload)
	if err != nil {
		return nil, fmt.Errorf("cannot read standard input: %w", err)
	}
	if bytes.IndexByte(data[:min(len(data), 4)], 0) >= 0 { // Windows PowerShell pipes UTF-16
		data, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(data) // it never fails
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
