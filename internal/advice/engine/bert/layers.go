package bert

import (
	"math"
	"slices"
	"sync"
)

type layer struct {
	query, key, value, merge, widen, narrow dense
	mergeNorm, outNorm                      layerNorm
}

// encode returns the last layer's output, one row a token. Buffers are padded
// to whole tiles; no token attends to the padding.
func (m *Model) encode(ids []int) []float32 {
	rows := roundUp(len(ids), tileRows)
	buffer := func(width int) []float32 { return make([]float32, rows*width) }
	x, q, k, v, inner := buffer(m.Width), buffer(m.Width), buffer(m.Width), buffer(m.Width), buffer(m.Inner)
	for i, id := range ids {
		row := x[i*m.Width:][:m.Width]
		add(row, m.words[id*m.Width:])
		add(row, m.positions[i*m.Width:])
		add(row, m.segment)
	}
	m.norm.apply(x)
	for _, l := range m.layers {
		l.query.apply(q, x)
		l.key.apply(k, x)
		l.value.apply(v, x)
		m.attend(q, k, v, len(ids))
		l.merge.apply(k, q)
		add(x, k)
		l.mergeNorm.apply(x)
		l.widen.apply(inner, x)
		gelu(inner)
		l.narrow.apply(k, inner)
		add(x, k)
		l.outNorm.apply(x)
	}
	return x[:len(ids)*m.Width]
}

// attend replaces q with the attention of each head over the first n tokens.
func (m *Model) attend(q, k, v []float32, n int) {
	size, rows, cols := m.Width/m.Heads, roundUp(n, tileRows), roundUp(n, tileCols)
	scores := make([]float32, rows*cols)
	for at := 0; at < m.Width; at += size {
		pack(k[at:], size, n, 1, m.Width).multiply(scores, cols, q[at:], m.Width, rows)
		for row := range slices.Chunk(scores, cols) {
			softmax(row[:n], 1/math.Sqrt(float64(size)))
		}
		pack(v[at:], n, size, m.Width, 1).multiply(q[at:], m.Width, scores, cols, rows)
	}
}

type dense struct {
	weights matrix
	bias    []float32
}

func (d dense) apply(dst, x []float32) {
	in, out := d.weights.rows, d.weights.cols
	d.weights.multiply(dst, out, x, in, len(x)/in)
	for row := range slices.Chunk(dst, out) {
		add(row, d.bias)
	}
}

type layerNorm struct {
	gain, bias []float32
	epsilon    float64
}

func (n layerNorm) apply(x []float32) {
	width := float64(len(n.gain))
	for row := range slices.Chunk(x, len(n.gain)) {
		var sum, squares float64
		for _, v := range row {
			sum, squares = sum+float64(v), squares+float64(v)*float64(v)
		}
		mean := sum / width
		scale := float32(1 / math.Sqrt(max(0, squares/width-mean*mean)+n.epsilon))
		for i, v := range row {
			row[i] = (v-float32(mean))*scale*n.gain[i] + n.bias[i]
		}
	}
}

func softmax(x []float32, scale float64) {
	top := slices.Max(x)
	var sum float32
	for i, v := range x {
		x[i] = float32(math.Exp(float64(v-top) * scale))
		sum += x[i]
	}
	for i := range x {
		x[i] /= sum
	}
}

// The normal distribution function is tabulated over ±geluReach and
// interpolated, which is within 1e-6 of erf and several times faster.
const (
	geluReach = 8
	geluSteps = 256 // per unit
)

var normalTable = sync.OnceValue(func() []float32 {
	table := make([]float32, 2*geluReach*geluSteps+2)
	for i := range table {
		table[i] = float32(0.5 + 0.5*math.Erf((float64(i)/geluSteps-geluReach)/math.Sqrt2))
	}
	return table
})

func gelu(x []float32) {
	table := normalTable()
	for i, v := range x {
		if v > -geluReach && v < geluReach {
			at := (v + geluReach) * geluSteps
			n := int(at)
			x[i] = v * (table[n] + (at-float32(n))*(table[n+1]-table[n]))
		} else if v < 0 {
			x[i] = 0
		}
	}
}

func add(dst, src []float32) {
	for i, v := range src[:len(dst)] {
		dst[i] += v
	}
}

func normalise(x []float32) {
	var squares float64
	for _, v := range x {
		squares += float64(v) * float64(v)
	}
	scale := float32(1 / max(math.Sqrt(squares), 1e-12))
	for i := range x {
		x[i] *= scale
	}
}
