package matrixfile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/interlock/interlock/internal/advice/matrix"
)

// The labels that give a sheet its shape.
const (
	weightLabels  = "weight|weights|weighting|importance|gewicht|gewichtung|poids|pondération|peso"
	derivedLabels = "total|totals|grand total|sum|total score|weighted total|weighted score|weighted sum|rank|ranking|summe|gesamt"
	remarkLabels  = "note|notes|comment|comments|remark|remarks|description|rationale|why"
	optionLabels  = "option|options|alternative|alternatives|candidate|candidates|choice|choices"
	counterLabels = "|#|no|no.|nr|nr.|id|index|row|unnamed: 0"
)

// maxSheetCells bounds the work on a file that is not a matrix at all. It is
// far above the largest matrix with its totals and notes.
const maxSheetCells = 1 << 20

// A sheet is a rectangle of trimmed cells, with no empty row.
type sheet [][]field

// readCSV reads a sheet with one criterion to a row and a column of weights,
// or one option to a row and a row of weights.
func readCSV(text string) (*draft, error) {
	separators := ",;\t|"
	if m := regexp.MustCompile(`(?i)^"?sep=(.)"?\n`).FindStringSubmatch(text); m != nil {
		separators, text = m[1], text[len(m[0])-1:]
	}
	var first error
	for _, separator := range separators {
		s, err := split(text, separator)
		if err == nil {
			if row, column, ok := s.findWeights(); ok {
				return s.draft(row, column)
			}
		}
		if first == nil {
			first = err
		}
	}
	if first != nil {
		return nil, first
	}
	return nil, errors.New(`no column or row is labelled "weight"; a sheet starts like this: criterion,weight,better,OPTION,OPTION`)
}

func split(text string, separator rune) (sheet, error) {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = separator, -1, true, separator != '\t'
	var s sheet
	columns := 0
	for {
		record, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		line, _ := r.FieldPos(0)
		var row []field
		for i, text := range record {
			if text = strings.Trim(strings.TrimSpace(text), "\u200b\ufeff\x1a"); text != "" {
				row = append(row, slices.Repeat([]field{{line: line}}, i-len(row))...)
				row = append(row, field{text, line})
			}
		}
		if row != nil {
			s, columns = append(s, row), max(columns, len(row))
		}
		if len(s)*columns > maxSheetCells {
			return nil, fmt.Errorf("the sheet is too large: a decision takes at most %d options and %d criteria", matrix.MaxOptions, matrix.MaxCriteria)
		}
	}
	for i, row := range s {
		s[i] = append(row, slices.Repeat([]field{{line: row[0].line}}, columns-len(row))...)
	}
	return s, nil
}

func filled(row []field) []field {
	return slices.DeleteFunc(slices.Clone(row), func(f field) bool { return f.text == "" })
}

// transposed swaps rows and columns, and drops the columns that are empty.
func (s sheet) transposed() sheet {
	var t sheet
	for column := range s[0] {
		row := make([]field, len(s))
		for i := range s {
			row[i] = s[i][column]
		}
		if len(filled(row)) > 0 {
			t = append(t, row)
		}
	}
	return t
}

var unit = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s*(\(.*\)|\[.*\]|%)$`) })

// is reports whether the cell is one of the labels, with or without a unit.
func (f field) is(labels string) bool { return isOneOf(unit().ReplaceAllString(f.text, ""), labels) }

// value reads the cell as a number, taking either decimal mark.
func (f field) value() (float64, bool) {
	x, err := numberStyle{comma: true}.weight(strings.ReplaceAll(f.text, ".", ","))
	return x, err == nil
}

func (f field) numeric() bool {
	_, ok := f.value()
	return ok
}

// findWeights finds the cell that labels the weights. A criterion may be called
// "weight" too, so in a header that starts with "option" the word is passed over.
func (s sheet) findWeights() (row, column int, ok bool) {
	for i, cells := range s {
		j := slices.IndexFunc(cells, func(f field) bool { return f.is(weightLabels) })
		if used := filled(cells); j >= 0 && len(used) > 2 && !used[0].is(optionLabels) {
			return i, j, true
		}
	}
	return 0, 0, false
}

func (s sheet) draft(row, column int) (*draft, error) {
	// A row of weights lies under the header; a column's label is part of it.
	header := s.headerAbove(row)
	byOption := header >= 0
	if !byOption {
		header = row
	}
	dr := new(draft)
	if header > 0 {
		dr.question = title(filled(s[0]))
	}
	weights := s[row][column]
	body := dr.withoutFooter(s[header:]).transposed()
	if byOption {
		names := slices.IndexFunc(body, func(row []field) bool { return slices.Contains(row, weights) })
		body = slices.Concat(body[names:names+1], body[:names], body[names+1:])
	} else {
		body = body.transposed()
	}
	return dr, dr.readTable(body, slices.Index(body[0], weights))
}

// headerAbove finds the first row that has names over a row of weights, or
// returns -1 if that row is not one of weights.
func (s sheet) headerAbove(weights int) int {
	return slices.IndexFunc(s[:weights], func(row []field) bool {
		named := 0
		for j, cell := range s[weights] {
			if cell.numeric() && row[j].text != "" {
				named++
			}
		}
		return named >= 2 && 2*named >= len(filled(s[weights]))
	})
}

func title(cells []field) string {
	if len(cells) > 1 && cells[0].is("question|title|decision") {
		return cells[1].text
	}
	return strings.TrimLeft(cells[0].text, "# ")
}

// withoutFooter drops the remarks under the table: lines of a single cell.
func (dr *draft) withoutFooter(s sheet) sheet {
	for len(s) > 1 {
		last := filled(s[len(s)-1])
		if len(last) > 1 {
			break
		}
		dr.ignore(last[0], "it has no scores")
		s = s[:len(s)-1]
	}
	return s
}

func (dr *draft) ignore(f field, why string) {
	dr.notes = append(dr.notes, fmt.Sprintf("line %d: left out '%.60s': %s", f.line, f.text, why))
}

// readTable reads a table whose first row is the header and whose other rows
// are criteria, with their weights in the given column.
func (dr *draft) readTable(s sheet, weights int) error {
	header, rows := s[0], s[1:]
	names, directions := s.namesColumn(), -1
	if names < 0 {
		return header[weights].errorf("no column names the criteria")
	}
	var options []int
	for j, cell := range header {
		rowNumbers := j < names && cell.is(counterLabels)
		switch {
		case j == weights, j == names, rowNumbers:
		case directions < 0 && cell.is(higherLabels+"|"+lowerLabels):
			directions = j
		case cell.is(derivedLabels) || cell.is(remarkLabels):
			dr.ignore(cell, "it is not an option")
		case cell.text == "":
			stray := filled(s.transposed()[j])[0]
			return stray.errorf("'%.40s' belongs to no option: name it, or remove it (if commas separate the cells, quote numbers such as \"7,5\")", stray.text)
		default:
			options = append(options, j)
			dr.options = append(dr.options, cell.text)
		}
	}
	for _, row := range rows {
		c := draftCriterion{name: row[names], weight: row[weights]}
		switch {
		case c.name.is(derivedLabels) && (c.weight.text == "" || dr.isWeightSum(c.weight)),
			c.name.text != "" && c.name.is(remarkLabels+"|"+counterLabels) && !c.weight.numeric():
			dr.ignore(c.name, "it is not a criterion")
			continue
		case c.name.text == header[names].text && c.weight.text == header[weights].text:
			continue // the header again, as on a second printed page
		case c.name.text == "":
			return filled(row)[0].errorf("'%.40s' belongs to no criterion: name it, or remove it", filled(row)[0].text)
		case len(filled(row)) == 1:
			dr.ignore(c.name, "it has no weight or scores")
			continue
		case directions >= 0:
			c.direction = direction(header[directions].text, row[directions])
		}
		dr.criteria = append(dr.criteria, c)
		for _, j := range options {
			dr.cells = append(dr.cells, draftCell{at: matrix.CellRef{Option: header[j].text, Criterion: c.name.text}, score: row[j]})
		}
	}
	return nil
}

// namesColumn finds the first column of text that has no other job, or -1.
func (s sheet) namesColumn() int {
	return slices.IndexFunc(s.transposed(), func(column []field) bool {
		if column[0].is(weightLabels + "|" + remarkLabels + "|" + higherLabels + "|" + lowerLabels) {
			return false
		}
		cells := filled(column[1:])
		words := slices.DeleteFunc(slices.Clone(cells), field.numeric)
		return 2*len(words) > len(cells)
	})
}

// isWeightSum tells a row of totals from a criterion that is called "total".
func (dr *draft) isWeightSum(f field) bool {
	sum := 0.0
	for _, c := range dr.criteria {
		weight, _ := c.weight.value()
		sum += weight
	}
	stated, ok := f.value()
	nearSum := stated > 0.97*sum && stated < 1.03*sum
	return !ok || len(dr.criteria) >= 2 && nearSum
}
