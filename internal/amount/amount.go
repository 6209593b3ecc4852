// Package amount reads and writes amounts of Ray resources.
package amount

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// units are Kubernetes' suffixes, the binary ones first and the largest of those first.
var units = []struct {
	suffix string
	factor float64
}{
	{"Pi", 1 << 50}, {"Ti", 1 << 40}, {"Gi", 1 << 30}, {"Mi", 1 << 20}, {"Ki", 1 << 10},
	{"P", 1e15}, {"T", 1e12}, {"G", 1e9}, {"M", 1e6}, {"k", 1e3}, {"K", 1e3},
}

const binaryUnits = 5

// Parse reads an amount of the named resource: 16, 0.5, 500m, 64Gi or 64GB.
func Parse(resource, s string) (float64, error) {
	number, factor, divisor := s, 1.0, 1.0
	if thousandths, ok := strings.CutSuffix(s, "m"); ok {
		if isBytes(resource) {
			return 0, errors.New(`"m" means a thousandth of a byte, and megabytes are Mi or M`)
		}
		number, divisor = thousandths, 1000
	}
	for _, unit := range units {
		if digits, ok := strings.CutSuffix(strings.TrimSuffix(s, "B"), unit.suffix); ok {
			number, factor = digits, unit.factor
		}
	}
	number = strings.TrimSpace(number)
	value, err := strconv.ParseFloat(number, 64)
	switch value = value * factor / divisor; {
	case s == "":
		return 0, errors.New("the amount is empty")
	// ParseFloat alone would take NaN, Inf and hexadecimal.
	case err != nil || strings.Trim(number, "0123456789.eE+-") != "" || math.IsInf(value, 0):
		return 0, errors.New("the amount is not a number")
	case math.Signbit(value):
		return 0, errors.New("the amount is negative")
	}
	return value, nil
}

// Format writes an amount as Parse reads it. Bytes get a unit and are rounded
// down, so that too little never looks like more than enough.
func Format(resource string, value float64) string {
	if isBytes(resource) {
		for _, unit := range units[:binaryUnits] {
			if value >= unit.factor {
				return strconv.FormatFloat(math.Floor(value/unit.factor*100)/100, 'f', -1, 64) + unit.suffix
			}
		}
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func isBytes(resource string) bool {
	return strings.HasSuffix(strings.ToLower(resource), "memory")
}
