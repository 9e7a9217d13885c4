// Package match ranks options by how well they match a text.
//
// It measures overlap of words and, given sentence vectors, closeness of
// meaning. It does not reason: "never delete" matches "delete". Probabilities
// come from a logit model with an extra outcome, "none of these", whose weights
// cmd/fit estimates from labelled data. The same input gives the same output.
package match

import (
	"math"
	"slices"
)

// Document is a text and, when a model is in use, its unit sentence vector.
type Document struct {
	Text   string
	Vector []float32
}

// Describe is the text that stands for an option.
func Describe(label, description string) string {
	if description == "" || description == label {
		return Spaced(label)
	}
	return Spaced(label) + ": " + description
}

// Index holds the options of one question.
type Index struct {
	options          []Document
	stems, fragments termIndex
	length           float64 // mean logLength of the options
}

// NewIndex indexes at least one option.
func NewIndex(options []Document) *Index {
	stems, fragments := make([][]string, len(options)), make([][]string, len(options))
	var length float64
	for i, o := range options {
		stems[i], fragments[i] = terms(o.Text)
		length += logLength(stems[i]) / float64(len(options))
	}
	return &Index{options, newTermIndex(stems), newTermIndex(fragments), length}
}

// logLength is capped near the longest texts that the weights were fitted on.
func logLength(stems []string) float64 { return math.Log(float64(1 + min(len(stems), 24))) }

// Features describes one outcome; its logit is their weighted sum.
type Features [numFeatures]float64

// The order of Features. Cosines shrink as texts grow, so each is also crossed
// with the lengths of the text and of the options.
const (
	stemOverlap = iota
	stemOverlapRoot
	fragmentOverlap
	fragmentOverlapRoot
	overlapByTextLength
	overlapByOptionLength
	meaning
	meaningByTextLength
	meaningByOptionLength
	noneConstant
	noneTextLength
	noneOptionLength
	noneOptions
	noneBestOverlap
	noneBestMeaning
	numFeatures
)

// Features returns a row for each option, then one for "none of these".
func (x *Index) Features(text Document) []Features {
	stemTerms, fragmentTerms := terms(text.Text)
	stems, fragments := x.stems.compare(stemTerms), x.fragments.compare(fragmentTerms)
	rows := make([]Features, len(x.options)+1)
	length := logLength(stemTerms)
	none := Features{noneConstant: 1, noneTextLength: length, noneOptionLength: x.length, noneOptions: math.Log(float64(len(x.options)))}
	for i, o := range x.options {
		row := &rows[i]
		row[stemOverlap], row[stemOverlapRoot] = stems[i], math.Sqrt(stems[i])
		row[fragmentOverlap], row[fragmentOverlapRoot] = fragments[i], math.Sqrt(fragments[i])
		for j, v := range text.Vector {
			row[meaning] += float64(v * o.Vector[j])
		}
		row[overlapByTextLength], row[overlapByOptionLength] = fragments[i]*length, fragments[i]*x.length
		row[meaningByTextLength], row[meaningByOptionLength] = row[meaning]*length, row[meaning]*x.length
		none[noneBestOverlap] = max(none[noneBestOverlap], row[fragmentOverlapRoot])
		none[noneBestMeaning] = max(none[noneBestMeaning], row[meaning])
	}
	rows[len(x.options)] = none
	return rows
}

// Softmax returns the probability of each row under the weights w.
func Softmax(w Features, rows []Features) []float64 {
	p := make([]float64, len(rows))
	for i := range rows {
		for j, v := range &rows[i] {
			p[i] += w[j] * v
		}
	}
	top, sum := slices.Max(p), 0.0
	for i := range p {
		p[i] = math.Exp(p[i] - top)
		sum += p[i]
	}
	for i := range p {
		p[i] /= sum
	}
	return p
}

// Ranking is a distribution over the options and "none of these".
type Ranking struct {
	Options []float64
	None    float64
}

// Rank returns the calibrated probability that each option is the one text calls for.
func (x *Index) Rank(text Document) Ranking {
	w := lexicalWeights
	if text.Vector != nil {
		w = semanticWeights
	}
	p := Softmax(w, x.Features(text))
	return Ranking{Options: p[:len(x.options)], None: p[len(x.options)]}
}
