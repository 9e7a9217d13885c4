package matrix

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// round rounds the exact binary value of x to the given decimals, halves to even.
func round(x float64, decimals int) float64 {
	var buf [32]byte
	rounded, _ := strconv.ParseFloat(string(strconv.AppendFloat(buf[:0], x, 'f', decimals, 64)), 64)
	if rounded == 0 {
		return 0 // never -0
	}
	return rounded
}

func round4(x float64) float64 { return round(x, 4) }

// Figure writes x as results show numbers: at most 4 decimals, no trailing zeros.
func Figure(x float64) string { return strconv.FormatFloat(round4(x), 'f', -1, 64) }

// Percent writes a share from 0 to 1 with one decimal.
func Percent(share float64) string { return strconv.FormatFloat(share*100, 'f', 1, 64) + "%" }

// decimal is Figure with a whole number written as "2.0".
func decimal(x float64) string {
	s := Figure(x)
	if !strings.Contains(s, ".") {
		s += ".0"
	}
	return s
}

// exactSum returns the correctly rounded sum of finite values, so that a total
// does not depend on the order of its terms. It keeps the running sum as
// non-overlapping parts (Shewchuk, 1997). An overflow gives Inf or NaN.
func exactSum(values []float64) float64 {
	var buf [8]float64
	parts := buf[:0] // increasing in magnitude
	for _, x := range values {
		kept := 0
		for _, y := range parts {
			var lost float64
			if x, lost = twoSum(x, y); lost != 0 {
				parts[kept] = lost
				kept++
			}
		}
		parts = append(parts[:kept], x)
	}
	var sum, lost float64
	n := len(parts)
	for n > 0 && lost == 0 {
		n--
		sum, lost = twoSum(sum, parts[n])
	}
	// If that addition fell exactly halfway, the smaller parts break the tie.
	if n > 0 && math.Signbit(lost) == math.Signbit(parts[n-1]) {
		if step := lost + lost; (sum+step)-sum == step {
			sum += step
		}
	}
	return sum
}

// twoSum returns a+b and the part of it that rounding lost.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}

// quantile interpolates the q-quantile of values, which it reorders.
func quantile(values []float64, q float64) float64 {
	h := float64(float64(len(values)-1) * q)
	k := int(h)
	selectNth(values, k)
	if float64(k) == h {
		return values[k]
	}
	next := slices.Min(values[k+1:])
	return values[k] + float64((next-values[k])*(h-float64(k)))
}

// selectNth moves the value of rank k to values[k], with none larger before it
// and none smaller after it. Sorting instead would cost as much as the draws.
func selectNth(values []float64, k int) {
	for lo, hi := 0, len(values)-1; lo < hi; {
		pivot := values[k]
		i, j := lo, hi
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i++
				j--
			}
		}
		if j < k {
			lo = i
		}
		if k < i {
			hi = j
		}
	}
}
