package match

import (
	"math"
	"slices"
)

// termIndex compares a text with documents by TF-IDF.
type termIndex struct {
	size     int
	postings map[string][]posting
}

type posting struct {
	document int
	weight   float64
}

type termCount struct {
	term   string
	weight float64
}

// count returns distinct terms in a fixed order, so that sums are repeatable.
func count(terms []string) []termCount {
	slices.Sort(terms)
	var counts []termCount
	for from, to := 0, 0; from < len(terms); from = to {
		for to < len(terms) && terms[to] == terms[from] {
			to++
		}
		counts = append(counts, termCount{terms[from], 1 + math.Log(float64(to-from))})
	}
	return counts
}

func newTermIndex(documents [][]string) termIndex {
	x := termIndex{size: len(documents), postings: map[string][]posting{}}
	counts, frequency := make([][]termCount, len(documents)), map[string]int{}
	for i, terms := range documents {
		counts[i] = count(terms)
		for _, c := range counts[i] {
			frequency[c.term]++
		}
	}
	for i, document := range counts {
		var squares float64
		for j, c := range document {
			document[j].weight *= x.rarity(frequency[c.term])
			squares += document[j].weight * document[j].weight
		}
		for _, c := range document {
			x.postings[c.term] = append(x.postings[c.term], posting{i, c.weight / math.Sqrt(squares)})
		}
	}
	return x
}

func (x termIndex) rarity(frequency int) float64 {
	return 1 + math.Log(float64(1+x.size)/float64(max(frequency, 1)))
}

// compare returns the cosine with each document. Terms that no document has
// count towards the text's length, so one shared word in a long text is weak.
func (x termIndex) compare(terms []string) []float64 {
	cosines := make([]float64, x.size)
	var squares float64
	for _, c := range count(terms) {
		weight := c.weight * x.rarity(len(x.postings[c.term]))
		squares += weight * weight
		for _, p := range x.postings[c.term] {
			cosines[p.document] += weight * p.weight
		}
	}
	for i := range cosines {
		cosines[i] /= max(math.Sqrt(squares), 1e-12)
	}
	return cosines
}
