// Package report writes decisions for people: as Markdown and JSON records, and
// as a chart for the terminal. It does no I/O.
//
// Text that users wrote is shown as written and never acts as markup or as a
// terminal control (TestMarkdownKeepsTextLiteral, TestChartEscapesText). The
// same input gives the same bytes, which is what lets a record be verified.
package report

import (
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/interlock/interlock/internal/advice/matrix"
	"github.com/interlock/interlock/internal/text/canon"
)

// A Citation names the ledger entry that holds the hash of a record.
type Citation struct {
	Entry int64  `json:"entry"`
	Hash  string `json:"record_hash"`
}

// A Stamp says where an export came from.
type Stamp struct {
	Generator string
	// Ledger is nil for a record that the ledger does not hold in this state.
	Ledger *Citation
}

// A Record is a matrix ready for export.
type Record struct {
	Stamp
	Decision *matrix.Decision
	// Analysis is nil if the decision is incomplete.
	Analysis *matrix.Analysis
}

// envelope is the JSON form of an export.
type envelope struct {
	FormatVersion int       `json:"format_version"`
	GeneratedBy   string    `json:"generated_by"`
	Ledger        *Citation `json:"ledger"`
}

func (s Stamp) envelope() envelope { return envelope{1, s.Generator, s.Ledger} }

// JSON writes the record with everything needed to verify it against a ledger.
func (r *Record) JSON() (string, error) {
	return canon.Indented(struct {
		envelope
		Decision *matrix.Decision `json:"decision"`
		Matrix   *matrix.View     `json:"matrix"`
		Analysis *matrix.Analysis `json:"analysis"`
	}{r.envelope(), r.Decision, r.Decision.View(), r.Analysis})
}

func (p *page) header(title, id string, stamp Stamp, fields ...[2]string) {
	p.block("# Decision record: %s", literal(title))
	p.table("Field", "Value")
	if id != "" {
		p.row("Id", literal(id))
	}
	for _, field := range fields {
		if field[1] != "" {
			p.row(field[:]...)
		}
	}
	p.row("Generator", stamp.Generator)
	if c := stamp.Ledger; c != nil {
		p.row("Ledger entry", strconv.FormatInt(c.Entry, 10))
		p.row("Record hash", "`"+c.Hash+"`")
	} else {
		p.row("Ledger entry", "none: only a stored, analyzed decision has one")
	}
}

// An Export is what can be read back from a Markdown or JSON record. Nothing
// in it is trustworthy until the record is written again and compared.
type Export struct {
	Stamp
	JSON bool
	// Decision is the record's own data, which Markdown does not carry.
	Decision json.RawMessage
}

// stampRows matches the rows that [page.header] writes, and captures the generator, the entry and the hash.
const stampRows = `(?m)^\| *Generator *\| *(.*?) *\|\n` +
	`\| *Ledger entry *\| *(\d{1,18}) *\|\n` +
	"\\| *Record hash *\\| *`(.*)` *\\|$"

// ReadExport finds the stamp of an exported record, and its data if it is JSON.
func ReadExport(text string) (Export, error) {
	var e Export
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		var doc struct {
			envelope
			Decision json.RawMessage `json:"decision"`
		}
		if err := json.Unmarshal([]byte(text), &doc); err != nil {
			return e, errors.New("it is not a valid JSON record: " + err.Error())
		}
		e = Export{Stamp{doc.GeneratedBy, doc.Ledger}, true, doc.Decision}
	} else if m := regexp.MustCompile(stampRows).FindStringSubmatch(text); m != nil {
		entry, _ := strconv.ParseInt(m[2], 10, 64)
		e.Stamp = Stamp{m[1], &Citation{entry, m[3]}}
	}
	switch {
	case e.Ledger == nil:
		return e, errors.New("it cites no ledger entry; analyze the decision, then export it again")
	case !regexp.MustCompile(`^interlock [\w.+-]{1,64}$`).MatchString(e.Generator):
		return e, errors.New("its generator is not a version of interlock")
	}
	return e, nil
}
