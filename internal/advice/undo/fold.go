package undo

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/text/quantity"
)

// A row is one line of a list: "deleted  notes.txt  31 unsaved lines".
type row struct {
	verb, name, note string
	// loss and gap say that unsaved work went, and that there is no copy. Such a row is the last to be folded.
	loss, gap bool
}

// fold shortens a list of paths to at most limit rows, or leaves it whole if limit is 0.
func fold(rows []row, limit int) []row {
	if limit == 0 || len(rows) <= limit {
		return rows
	}
	var notable, rest []row
	for _, r := range rows {
		if r.loss || r.gap {
			notable = append(notable, r)
		} else {
			rest = append(rest, r)
		}
	}
	if len(notable) > 0 && len(rest) > 0 {
		notable = foldByFolder(notable, limit-min(len(rest), limit/3))
		return append(notable, foldByFolder(rest, limit-len(notable))...)
	}
	return foldByFolder(rows, limit)
}

// foldByFolder joins the rows that share a verb and a folder, as deep down as it can.
// If even the top folders are too many, the last row counts the rest.
func foldByFolder(rows []row, limit int) []row {
	depth := 1
	for _, r := range rows {
		depth = max(depth, strings.Count(r.name, "/"))
	}
	groups := group(rows, depth+1)
	for ; len(groups) > limit && depth > 0; depth-- {
		groups = group(rows, depth)
	}
	var folded []row
	for i, g := range groups {
		if i == limit-1 && len(groups) > limit {
			rest := summary(slices.Concat(groups[i:]...), "")
			return append(folded, row{name: "and " + rest.note, loss: rest.loss, gap: rest.gap})
		}
		if len(g) == 1 {
			folded = append(folded, g[0])
		} else {
			folded = append(folded, summary(g, commonFolder(g)))
		}
	}
	return folded
}

// group sorts rows by verb and by the first depth folders of their names, keeping their order.
func group(rows []row, depth int) (groups [][]row) {
	places := map[[2]string]int{}
	for _, r := range rows {
		parts := strings.SplitAfterN(r.name, "/", depth+1)
		key := [2]string{r.verb, strings.Join(parts[:min(len(parts), depth)], "")}
		if _, ok := places[key]; !ok {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], r)
	}
	return groups
}

func commonFolder(rows []row) string {
	folder, _ := path.Split(rows[0].name)
	for _, r := range rows {
		for !strings.HasPrefix(r.name, folder) {
			folder, _ = path.Split(strings.TrimSuffix(folder, "/"))
		}
	}
	return folder
}

func summary(rows []row, name string) row {
	losses, gaps := 0, 0
	for _, r := range rows {
		if r.loss {
			losses++
		}
		if r.gap {
			gaps++
		}
	}
	note := quantity.Count(len(rows), "file")
	if name == "" {
		note = quantity.Count(len(rows), "other")
	}
	share := func(n int, what string) {
		if n == len(rows) {
			note += ", all " + what
		} else if n > 0 {
			note += fmt.Sprintf(", %d %s", n, what)
		}
	}
	share(losses, "with unsaved work")
	share(gaps, "without a copy")
	return row{verb: rows[0].verb, name: name, note: note, loss: losses > 0, gap: gaps > 0}
}
