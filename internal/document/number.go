package document

import (
	"cmp"
	"strconv"
	"strings"
)

// decimal is sign × 0.digits × 10^exponent, with no zero at either end of digits.
// Unlike big.Rat, it spends nothing on a number such as 1e999999999.
type decimal struct {
	sign     int
	digits   string
	exponent int64
}

func parseDecimal(raw []byte) decimal {
	text, negative := strings.CutPrefix(strings.ToLower(string(raw)), "-")
	mantissa, power, _ := strings.Cut(text, "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return decimal{}
	}
	exponent, _ := strconv.ParseInt(cmp.Or(power, "0"), 10, 48) // out of range saturates
	d := decimal{1, strings.TrimRight(digits, "0"), exponent + int64(len(digits)-len(fraction))}
	if negative {
		d.sign = -1
	}
	return d
}

// CompareNumbers orders two number nodes exactly.
func CompareNumbers(a, b Node) int {
	x, y := parseDecimal(a.Raw()), parseDecimal(b.Raw())
	return cmp.Or(cmp.Compare(x.sign, y.sign), x.sign*cmp.Or(cmp.Compare(x.exponent, y.exponent), cmp.Compare(x.digits, y.digits)))
}
