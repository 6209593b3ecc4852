package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gcs-waiter/gcs-waiter/internal/amount"
	"github.com/gcs-waiter/gcs-waiter/internal/text"
)

// durationValue takes 90s, 2m, or bare seconds.
type durationValue struct {
	value *time.Duration
	least time.Duration
}

func (durationValue) Type() string { return "DURATION" }

func (d durationValue) String() string {
	if *d.value == 0 {
		return "0"
	}
	return fmt.Sprintf("%gs", d.value.Seconds())
}

func (d durationValue) Set(s string) error {
	// Only a bare number gets a unit: "1m30" could mean several things.
	if s = text.Bare(s); strings.Trim(s, "0123456789.-") == "" {
		s += "s"
	}
	value, err := time.ParseDuration(s)
	if err != nil {
		return errors.New("write a duration such as 90s, 2m, 1h30m, or 90 for seconds")
	}
	if value < d.least {
		return fmt.Errorf("it must be at least %s", d.least)
	}
	*d.value = value
	return nil
}

// countValue is decimal. pflag's own integer would read 010 as eight.
type countValue struct{ value *int }

func (countValue) Type() string     { return "N" }
func (c countValue) String() string { return strconv.Itoa(*c.value) }

func (c countValue) Set(s string) error {
	value, err := strconv.Atoi(text.Bare(s))
	if err != nil || value < 0 {
		return errors.New("write a whole number that is not negative, such as 4")
	}
	*c.value = value
	return nil
}

type formatValue struct{ json *bool }

func (formatValue) Type() string { return "FORMAT" }

func (f formatValue) String() string {
	if *f.json {
		return "json"
	}
	return "text"
}

func (f formatValue) Set(s string) error {
	if s = strings.ToLower(text.Bare(s)); s != "text" && s != "json" {
		return errors.New("write text or json")
	}
	*f.json = s == "json"
	return nil
}

// versionValue refuses what could never match, such as an image tag.
type versionValue struct{ value *string }

func (versionValue) Type() string     { return "VERSION" }
func (v versionValue) String() string { return *v.value }

func (v versionValue) Set(s string) error {
	s = strings.TrimPrefix(text.Bare(s), "v")
	var major, minor, patch uint
	if _, err := fmt.Sscanf(s, "%d.%d.%d", &major, &minor, &patch); s != "" && (err != nil || strings.ContainsAny(s, " ,") || strings.Contains(s, "-py") || strings.HasSuffix(s, "pu")) {
		return errors.New(`write the whole version as "ray --version" gives it, such as 2.54.0, without an image's suffix`)
	}
	*v.value = s
	return nil
}

// resourcesValue takes NAME=AMOUNT, several times or separated by commas.
type resourcesValue map[string]float64

func (resourcesValue) Type() string   { return "NAME=AMOUNT" }
func (resourcesValue) String() string { return "" }

func (r resourcesValue) Set(s string) error {
	const example = "write NAME=AMOUNT, such as GPU=16, CPU=0.5 or memory=64Gi"
	for pair := range strings.SplitSeq(s, ",") {
		name, value, ok := strings.Cut(pair, "=")
		if name = text.Bare(name); !ok || name == "" {
			return errors.New(example)
		}
		least, err := amount.Parse(name, text.Bare(value))
		if err != nil {
			return fmt.Errorf("%w; %s", err, example)
		}
		r[name] = max(r[name], least)
	}
	return nil
}
