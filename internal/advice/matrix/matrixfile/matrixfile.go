// Package matrixfile reads matrices from files: YAML or JSON typed by a person,
// CSV saved from a spreadsheet, and the decisions.json of mcp-decision-lab.
//
// A reader returns checked decisions or an error that names the place and the
// cause. Where a value could be read in two ways, it refuses instead of guessing.
package matrixfile

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/text/textfile"
)

// Read parses a matrix. The file's name picks the format, where it has a known
// extension, and stands in for a missing question. Notes say what was left out.
func Read(name string, data []byte) (d *matrix.Decision, notes []string, err error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return nil, nil, errors.New("this is a workbook; save the sheet as CSV")
	}
	text := textfile.Decode(data)
	if strings.TrimSpace(text) == "" {
		return nil, nil, errors.New("the file is empty")
	}
	read := readCSV
	switch strings.ToLower(filepath.Ext(name)) {
	case ".csv", ".tsv":
	case ".yaml", ".yml", ".json":
		read = readYAML
	default:
		if regexp.MustCompile(`(?im)\A\s*\{|^\s*criteria\s*:`).MatchString(text) {
			read = readYAML
		}
	}
	dr, err := read(text)
	if err != nil {
		return nil, nil, err
	}
	if strings.TrimSpace(dr.question) == "" {
		dr.question = strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	}
	d, err = dr.decision()
	return d, dr.notes, err
}

// A field is a piece of text and where in the file it was.
type field struct {
	text string
	line int
}

func (f field) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", f.line, fmt.Errorf(format, args...))
}

// A draft is a matrix as written, before its numbers are read.
type draft struct {
	question string
	options  []string
	criteria []draftCriterion
	cells    []draftCell
	notes    []string
}

type draftCriterion struct {
	name, weight, direction field
}

type draftCell struct {
	at        matrix.CellRef
	score     field
	rationale string
}

func (dr *draft) decision() (*matrix.Decision, error) {
	criteria, err := dr.readCriteria(dr.numberStyle())
	if err != nil {
		return nil, err
	}
	d, err := matrix.New(dr.question, dr.options, criteria)
	if err != nil {
		return nil, err
	}
	for _, cell := range dr.cells {
		if err := cell.put(d); err != nil {
			return nil, cell.score.errorf("%w", err)
		}
	}
	return d, nil
}

func (dr *draft) readCriteria(numbers numberStyle) ([]matrix.Criterion, error) {
	anyPercent := slices.ContainsFunc(dr.criteria, func(c draftCriterion) bool { return strings.Contains(c.weight.text, "%") })
	var criteria []matrix.Criterion
	for _, c := range dr.criteria {
		if c.weight.text == "" {
			return nil, c.name.errorf("the criterion '%s' has no weight", c.name.text)
		}
		weight, err := numbers.weight(c.weight.text)
		if err != nil {
			return nil, c.weight.errorf("the weight of '%s': %w", c.name.text, err)
		}
		if anyPercent && weight >= 1 && !strings.Contains(c.weight.text, "%") {
			return nil, c.weight.errorf("the weight of '%s' is %s among percentages; write it as one too", c.name.text, c.weight.text)
		}
		higher, err := c.higherIsBetter()
		if err != nil {
			return nil, err
		}
		criteria = append(criteria, matrix.Criterion{Name: c.name.text, Weight: weight, HigherIsBetter: higher})
	}
	return criteria, nil
}

// The labels under which people state a direction. The second group asks
// whether lower is better, so "yes" means the opposite there.
const (
	higherLabels = "direction|better|best|goal|prefer|objective|higher is better|higher better|maximize|maximise"
	lowerLabels  = "lower is better|lower better|minimize|minimise|inverted|invert"
)

// direction restates a yes or no given under label as "higher" or "lower".
func direction(label string, value field) field {
	yes := isOneOf(value.text, "true|yes|y|x|1|on|wahr|vrai|verdadero|ja|oui|sí|si")
	no := isOneOf(value.text, "false|no|n|0|off|falsch|faux|falso|nein|non")
	if yes || no {
		value.text = "lower"
		if yes != isOneOf(label, lowerLabels) {
			value.text = "higher"
		}
	}
	return value
}

func (c draftCriterion) higherIsBetter() (bool, error) {
	switch stated := c.direction.text; {
	case stated == "":
		return !strings.Contains(label(c.name.text), "lowerisbetter"), nil
	case isOneOf(stated, "higher|high|more|up|max|maximum|benefit|+|↑|higher is better|higher better|maximize|maximise"):
		return true, nil
	case stated == "-" || isOneOf(stated, "lower|low|less|down|min|minimum|cost|↓|"+lowerLabels):
		return false, nil
	}
	return false, c.direction.errorf("the direction of '%s' must be higher or lower, not '%s'", c.name.text, c.direction.text)
}

func (cell draftCell) put(d *matrix.Decision) error {
	at, err := d.Resolve(cell.at)
	if err != nil || cell.score.text == "" {
		return err
	}
	score, err := parseScore(cell.score.text)
	if err != nil {
		return fmt.Errorf("the score of %s: %w", at, err)
	}
	previous, err := d.Put(at, matrix.Cell{Score: score, Rationale: strings.TrimSpace(cell.rationale)})
	if previous != nil {
		return fmt.Errorf("%s is scored twice", at)
	}
	return err
}

// label reduces a heading or key to lowercase, without what separates its words.
func label(s string) string {
	return strings.TrimRight(strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, s), ":?*")
}

// isOneOf reports whether s is one of the labels, which are separated by "|".
func isOneOf(s, labels string) bool {
	return !strings.Contains(s, "|") && strings.Contains("|"+label(labels)+"|", "|"+label(s)+"|")
}
