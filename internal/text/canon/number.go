package canon

import (
	"bytes"
	"slices"
	"strconv"
)

// maxExponentDigits keeps exponent arithmetic within an int on every platform.
const maxExponentDigits = 9

// cutExponent splits a JSON number at its e or E.
func cutExponent(number []byte) (mantissa, exponent []byte) {
	if i := bytes.IndexAny(number, "eE"); i >= 0 {
		return number[:i], number[i+1:]
	}
	return number, nil
}

// appendNumber writes a valid JSON number in its canonical form, with all its digits.
func appendNumber(out, number []byte) []byte {
	mantissa, exponent := cutExponent(number)
	mantissa, negative := bytes.CutPrefix(mantissa, []byte("-"))
	whole, fraction, _ := bytes.Cut(mantissa, []byte("."))
	point := len(whole)
	if exponent != nil {
		shift, _ := strconv.Atoi(string(exponent)) // scan has bounded it
		point += shift
	}
	return appendDecimal(out, negative, slices.Concat(whole, fraction), point)
}

// appendDecimal writes 0.digits × 10^point, laid out as ECMAScript prints numbers.
func appendDecimal(out []byte, negative bool, digits []byte, point int) []byte {
	significant := bytes.TrimLeft(digits, "0")
	point -= len(digits) - len(significant)
	digits = bytes.TrimRight(significant, "0")
	if len(digits) == 0 {
		return append(out, '0')
	}
	if negative {
		out = append(out, '-')
	}
	const zeros = "000000000000000000000"
	switch {
	case len(digits) <= point && point <= len(zeros):
		return append(append(out, digits...), zeros[:point-len(digits)]...)
	case 0 < point && point <= len(zeros):
		return append(append(append(out, digits[:point]...), '.'), digits[point:]...)
	case -6 < point && point <= 0:
		return append(append(append(out, "0."...), zeros[:-point]...), digits...)
	}
	out = append(out, digits[0])
	if len(digits) > 1 {
		out = append(append(out, '.'), digits[1:]...)
	}
	out = append(out, 'e')
	if point > 0 {
		out = append(out, '+')
	}
	return strconv.AppendInt(out, int64(point-1), 10)
}
