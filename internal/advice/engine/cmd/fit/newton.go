package main

import (
	"math"

	"github.com/interlock/interlock/internal/advice/engine/match"
)

// example is one question and the index of its right row.
type example struct {
	rows   []match.Features
	answer int
}

const size = len(match.Features{})

// ridge keeps the weight of an unused feature at zero.
const ridge = 0.01

// estimate maximises the likelihood of the answers by Newton's method. The
// problem is convex, so the result does not depend on where it starts.
func estimate(examples []example) match.Features {
	var w match.Features
	for range 100 {
		step := solve(derivatives(w, examples))
		length := 0.0
		for _, v := range step {
			length = math.Hypot(length, v)
		}
		for i, v := range step {
			w[i] += v / max(1, length/2) // a full step overshoots far from the optimum
		}
		if length < 1e-6 {
			break
		}
	}
	return w
}

func derivatives(w match.Features, examples []example) (curvature [size]match.Features, gradient match.Features) {
	for i := range size {
		curvature[i][i], gradient[i] = ridge, -ridge*w[i]
	}
	for _, e := range examples {
		var mean match.Features
		for r, p := range match.Softmax(w, e.rows) {
			for i, a := range e.rows[r] {
				if a == 0 {
					continue
				}
				mean[i] += p * a
				for j, b := range e.rows[r] {
					curvature[i][j] += p * a * b
				}
			}
		}
		for i := range size {
			gradient[i] += e.rows[e.answer][i] - mean[i]
			for j := range size {
				curvature[i][j] -= mean[i] * mean[j]
			}
		}
	}
	return curvature, gradient
}

// solve returns x with a·x = b, for a positive definite a.
func solve(a [size]match.Features, b match.Features) match.Features {
	for pivot := range size {
		for row := range size {
			if row == pivot {
				continue
			}
			factor := a[row][pivot] / a[pivot][pivot]
			for col := range size {
				a[row][col] -= factor * a[pivot][col]
			}
			b[row] -= factor * b[pivot]
		}
	}
	for i := range size {
		b[i] /= a[i][i]
	}
	return b
}
