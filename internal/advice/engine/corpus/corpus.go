// Package corpus reads the public samples that the embedded engine is fitted
// and measured on: MetaTool, CLINC150 and Banking77, as JSON Lines.
//
// Every third row of a file is held out. Fitting never sees those rows, and
// figures are reported on them alone.
package corpus

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// None is the answer to a query that no option fits.
const None = -1

// Set is one task: choose among Options for each query.
type Set struct {
	Name         string
	Options      []Option
	Fit, HeldOut []Query
}

// Option is a tool or an intent. Intents have no description.
type Option struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// Query is a text and the index of its right option, or None.
type Query struct {
	Text   string
	Answer int
}

// Need is a request labelled with whether any tool is needed for it.
type Need struct {
	Query     string `json:"query"`
	NeedsTool bool   `json:"needs_tool"`
}

// Corpus is the content of a data folder. Sets[0] is MetaTool.
type Corpus struct {
	Sets                   []Set
	FitNeeds, HeldOutNeeds []Need
}

// Load reads a data folder.
func Load(dir string) (*Corpus, error) {
	tools, err := readLines[Option](dir, "metatool-tools")
	if err != nil {
		return nil, err
	}
	needs, err := readLines[Need](dir, "metatool-awareness")
	if err != nil {
		return nil, err
	}
	c := &Corpus{Sets: []Set{{Name: "MetaTool", Options: tools}, {Name: "CLINC150"}, {Name: "Banking77"}}}
	c.FitNeeds, c.HeldOutNeeds = split(needs)
	for i, file := range []string{"metatool-queries", "clinc", "banking77"} {
		if err := c.Sets[i].read(dir, file); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (s *Set) read(dir, file string) error {
	rows, err := readLines[struct{ Query, Text, Tool, Label string }](dir, file)
	queries := make([]Query, len(rows))
	for i, row := range rows {
		name := row.Tool + row.Label
		answer := slices.IndexFunc(s.Options, func(o Option) bool { return o.Name == name })
		if answer == None && name != "oos" {
			answer, s.Options = len(s.Options), append(s.Options, Option{Name: name})
		}
		queries[i] = Query{row.Query + row.Text, answer}
	}
	s.Fit, s.HeldOut = split(queries)
	return err
}

func split[T any](rows []T) (fit, heldOut []T) {
	for i, row := range rows {
		if i%3 == 2 {
			heldOut = append(heldOut, row)
		} else {
			fit = append(fit, row)
		}
	}
	return fit, heldOut
}

func readLines[T any](dir, name string) ([]T, error) {
	f, err := os.Open(filepath.Join(dir, name+".jsonl"))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var rows []T
	for d := json.NewDecoder(f); d.More(); {
		var row T
		if err := d.Decode(&row); err != nil {
			return nil, fmt.Errorf("%s, row %d: %w", f.Name(), len(rows)+1, err)
		}
		rows = append(rows, row)
	}
	return rows, nil
}
