package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"time"
)

// An eventStream reads server-sent events, and remembers where to resume.
type eventStream struct {
	lastID string
	retry  time.Duration
}

// read calls each with the data of every message event in body. An event that
// the end of the body cuts short is dropped, as the format requires.
func (e *eventStream) read(body io.Reader, each func(data []byte)) error {
	var (
		r     = bufio.NewReader(body)
		data  []byte
		id    = e.lastID
		other bool
	)
	for {
		line, err := readLine(r, maxServerMessage-len(data))
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line = bytes.TrimRight(bytes.TrimPrefix(line, []byte("\ufeff")), "\r\n")
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "data":
			if data == nil {
				data = value
			} else {
				data = append(append(data, '\n'), value...)
			}
		case "event":
			other = len(value) > 0 && string(value) != "message"
		case "id":
			id = string(value)
		case "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 31); err == nil {
				e.retry = time.Duration(ms) * time.Millisecond
			}
		}
		if len(line) == 0 {
			if e.lastID = id; len(data) > 0 && !other {
				each(data)
			}
			data, other = nil, false
		}
	}
}
