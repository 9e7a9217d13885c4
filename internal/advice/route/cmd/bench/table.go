package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

type table struct {
	Title   string     `json:"title"`
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
	Skipped []string   `json:"skipped,omitempty"`
}

func (t *table) add(row []string, figures ...float64) {
	for _, v := range figures {
		row = append(row, fmt.Sprintf("%.3f", v))
	}
	t.Rows = append(t.Rows, row)
}

func (t *table) skip(name string, why error) {
	t.Skipped = append(t.Skipped, fmt.Sprintf("%s (%v)", name, why))
}

func markdown(tables []*table) string {
	var out strings.Builder
	for _, t := range tables {
		fmt.Fprintf(&out, "%s\n\n| %s |\n|%s\n", t.Title, strings.Join(t.Columns, " | "), strings.Repeat("---|", len(t.Columns)))
		for _, row := range t.Rows {
			fmt.Fprintf(&out, "| %s |\n", strings.Join(row, " | "))
		}
		out.WriteString("\n")
		for _, skipped := range t.Skipped {
			fmt.Fprintf(&out, "skipped: %s\n\n", skipped)
		}
	}
	return out.String()
}

// save writes every table as JSON and Markdown, and the routing table as CSV.
func save(dir string, tables []*table) error {
	var rows bytes.Buffer
	asJSON, err := json.MarshalIndent(tables, "", "  ")
	err = errors.Join(err, os.MkdirAll(dir, 0o755), csv.NewWriter(&rows).WriteAll(append([][]string{tables[0].Columns}, tables[0].Rows...)))
	for extension, data := range map[string][]byte{"json": asJSON, "csv": rows.Bytes(), "md": []byte(markdown(tables))} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, "benchmark."+extension), data, 0o644))
	}
	return err
}
