package sql

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// everyRow reports whether the rest of a DELETE or UPDATE leaves no row out.
func everyRow(rest statement) bool {
	where, depth := -1, 0
	end := slices.IndexFunc(rest, func(t token) bool { return t.is("DELETE UPDATE") })
	if end >= 0 {
		rest = rest[:end]
	}
scan:
	for i, t := range rest {
		switch {
		case t.is("("):
			depth++
		case t.is(")") && depth > 0:
			depth--
		case depth > 0:
		case t.is("LIMIT JOIN"):
			return false
		case t.is(") RETURNING ORDER SELECT INSERT GO COMMIT"):
			rest = rest[:i]
			break scan
		case t.is("WHERE") && where < 0:
			where = i
		}
	}
	return where < 0 || alwaysTrue(rest[where+1:], 0)
}

// alwaysTrue recognises the conditions that people write to mean every row.
func alwaysTrue(c statement, nesting int) bool {
	const maxParentheses = 16
	if len(c) == 0 || nesting > maxParentheses {
		return nesting > maxParentheses
	}
	holds := func(part statement) bool { return alwaysTrue(part, nesting+1) }
	if parts := split(c, "OR"); len(parts) > 1 {
		return slices.ContainsFunc(parts, holds)
	}
	if parts := split(c, "AND"); len(parts) > 1 {
		return !slices.ContainsFunc(parts, func(part statement) bool { return !holds(part) })
	}
	if len(c) > 2 && c[0].is("(") && c[len(c)-1].is(")") {
		return holds(c[1 : len(c)-1])
	}
	switch len(c) {
	case 1:
		n, isNumber := number(c[0])
		return c[0].is("TRUE") || isNumber && n != 0
	case 2:
		return c[0].is("NOT") && c[1].is("FALSE 0")
	case 3:
		return compares(c[0], c[1], c[2])
	case 4:
		return c[0].is("id rowid 1") && (c[1].is("IS") && c[2].is("NOT") && c[3].is("NULL") || c[1].is("> >= <> !=") && c[2].is("-"))
	}
	return false
}

func compares(left, operator, right token) bool {
	a, leftIsNumber := number(left)
	b, rightIsNumber := number(right)
	order := cmp.Compare(a, b)
	switch {
	case strings.Contains(left.text+right.text, "\x00"):
		return false
	case operator.is("LIKE ILIKE"):
		return right.text != "" && strings.Trim(right.text, "%") == ""
	case left.is("id rowid") && rightIsNumber:
		return operator.is("> >= <> !=") && b == 0 || operator.is(">=") && b == 1
	case leftIsNumber && rightIsNumber:
	case left.kind == literal && right.kind == literal:
		order = strings.Compare(left.text, right.text)
	case left.kind != right.kind || !strings.EqualFold(left.text, right.text):
		return false
	}
	return order == 0 && operator.is("= <= >= IS") || order < 0 && operator.is("< <= <> !=") || order > 0 && operator.is("> >= <> !=")
}

func number(t token) (int, bool) {
	n, err := strconv.Atoi(t.text)
	return n, err == nil && t.kind == word
}

// split cuts a condition at an operator outside parentheses.
func split(c statement, operator string) []statement {
	var parts []statement
	depth, from := 0, 0
	for i, t := range c {
		switch {
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case depth == 0 && t.is(operator):
			parts, from = append(parts, c[from:i]), i+1
		}
	}
	return append(parts, c[from:])
}
