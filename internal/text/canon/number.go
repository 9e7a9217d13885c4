package canon

import (
	"bytes"
	"slices"
	"strconv"
)

// maxExponentDigits keeps exponent arithmetic within an int on every platform.
const maxExponentDigits = 9

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (s *scanner) digits() []byte {
	start := s.pos
	for isDigit(s.peek()) {
		s.pos++
	}
	return s.in[start:s.pos]
}

func (s *scanner) number() error {
	negative := s.peek() == '-'
	if negative {
		s.pos++
	}
	whole := s.digits()
	if len(whole) == 0 {
		return s.unexpected("a digit")
	}
	if len(whole) > 1 && whole[0] == '0' {
		return s.fail(Syntax, "a number starts with 0")
	}
	var fraction []byte
	if s.peek() == '.' {
		s.pos++
		if fraction = s.digits(); len(fraction) == 0 {
			return s.unexpected("a digit")
		}
	}
	exponent, err := s.exponent()
	if err != nil {
		return err
	}
	if s.write {
		s.out = appendDecimal(s.out, negative, slices.Concat(whole, fraction), len(whole)+exponent)
	}
	return nil
}

func (s *scanner) exponent() (int, error) {
	if c := s.peek(); c != 'e' && c != 'E' {
		return 0, nil
	}
	s.pos++
	sign := s.peek()
	if sign == '-' || sign == '+' {
		s.pos++
	}
	digits := s.digits()
	if len(digits) == 0 {
		return 0, s.unexpected("a digit")
	}
	if digits = bytes.TrimLeft(digits, "0"); len(digits) > maxExponentDigits {
		return 0, s.fail(Syntax, "an exponent has more than "+strconv.Itoa(maxExponentDigits)+" digits")
	}
	n := 0
	for _, d := range digits {
		n = n*10 + int(d-'0')
	}
	if sign == '-' {
		n = -n
	}
	return n, nil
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
