package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A timeReader reads times as people and programs write them, and refuses those with two readings.
type timeReader struct {
	zone *time.Location
	// order is "dmy" or "mdy" for a date such as 01/02/2024, or empty if that is not known.
	order string
}

var (
	clockPattern = regexp.MustCompile(`(?i)(?:^|[ t,_])(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)? ?(?:([ap])\.?m\b\.?)? ?(z\b|(?:utc|gmt)?[+-]\d\d?:?(?:\d\d)?(?: [a-z]{3,5}$)?|utc|gmt)?`)
	offsetParts  = regexp.MustCompile(`([+-])(\d\d?):?(\d\d)?`)
	slashedDate  = regexp.MustCompile(`^(\d\d?)[/-](\d\d?)[/-]\d{4}\b`)
	dateTokens   = regexp.MustCompile(`\d+|\pL+`)
	dateFillers  = regexp.MustCompile(`^(?:st|nd|rd|th|of|on|at|年|月|日|(?:mon|tue|wed|thu|fri|sat|sun)(?:|day|s|sday|nesday|r|rs|rsday|urday))$`)
	epochPattern = regexp.MustCompile(`^(\d{9,10})(?:\.(\d{1,9})\d*)?$|^(\d{10})(\d{3}|\d{6}|\d{9})$`)

	errUnknownTime = errors.New("write it as 2024-01-31T15:04:05Z")
)

// inferOrder takes the order of day and month from the first date that can have only one.
func (r *timeReader) inferOrder(times []string) {
	for _, text := range times {
		if m := slashedDate.FindStringSubmatch(text); r.order == "" && m != nil {
			if digits(m[1]) > 12 {
				r.order = "dmy"
			} else if digits(m[2]) > 12 {
				r.order = "mdy"
			}
		}
	}
}

func (r timeReader) read(text string) (time.Time, error) {
	text = strings.Join(strings.Fields(text), " ")
	if m := epochPattern.FindStringSubmatch(text); m != nil {
		return time.Unix(int64(digits(m[1]+m[3])), int64(nanoseconds(m[2]+m[4]))).UTC(), nil
	}
	for _, layout := range []string{time.RFC3339, "20060102T150405Z0700", "20060102T150405", "20060102150405", "20060102"} {
		if t, err := time.ParseInLocation(layout, text, r.zone); err == nil {
			return t, nil
		}
	}
	clock := make([]string, 1+clockPattern.NumSubexp())
	if m := clockPattern.FindStringSubmatch(text); m != nil {
		clock, text = m, strings.TrimSpace(strings.Replace(text, m[0], " ", 1))
	}
	year, month, day, err := r.date(text)
	if err != nil {
		return time.Time{}, err
	}
	hour, minute, second := digits(clock[1]), digits(clock[2]), digits(clock[3])
	if half := strings.ToLower(clock[5]); half != "" && hour <= 12 {
		if hour %= 12; half == "p" {
			hour += 12
		}
	}
	t := time.Date(year, time.Month(month), day, hour, minute, second, nanoseconds(strings.TrimLeft(clock[4], ".,")), r.location(clock[6]))
	if int(t.Month()) != month || t.Day() != day || minute > 59 || second > 59 {
		return time.Time{}, errors.New("there is no such day or time")
	}
	return t, nil
}

func (r timeReader) location(zone string) *time.Location {
	if m := offsetParts.FindStringSubmatch(zone); m != nil {
		return time.FixedZone("", digits(m[1]+"1")*(digits(m[2])*3600+digits(m[3])*60))
	}
	if zone != "" {
		return time.UTC
	}
	return r.zone
}

func (r timeReader) date(text string) (year, month, day int, err error) {
	var numbers []string
	for _, token := range dateTokens.FindAllString(strings.ToLower(text), -1) {
		switch named := monthNamed(token); {
		case token[0] >= '0' && token[0] <= '9':
			numbers = append(numbers, token)
		case named > 0 && month == 0:
			month = named
		case !dateFillers.MatchString(token):
			return 0, 0, 0, fmt.Errorf("%q is not a month, and a zone must be UTC or an offset: %w", token, errUnknownTime)
		}
	}
	at := slices.IndexFunc(numbers, func(n string) bool { return len(n) == 4 })
	switch {
	case at < 0:
		return 0, 0, 0, fmt.Errorf("it has no year of four digits: %w", errUnknownTime)
	case month > 0 && len(numbers) == 2:
		return digits(numbers[at]), month, digits(numbers[1-at]), nil
	case month > 0 || len(numbers) != 3 || at == 1:
		return 0, 0, 0, errUnknownTime
	}
	a, b, c := digits(numbers[0]), digits(numbers[1]), digits(numbers[2])
	switch {
	case at == 0:
		return a, b, c, nil
	case r.order == "mdy":
		return c, a, b, nil
	case r.order == "dmy" || a == b || strings.Contains(text, "."): // only day-first countries write dots
		return c, b, a, nil
	}
	return 0, 0, 0, errors.New("either the day or the month may come first: say which with --dates dmy or --dates mdy")
}

func monthNamed(word string) int {
	for month := time.January; month <= time.December; month++ {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(month.String()), word) {
			return int(month)
		}
	}
	return 0
}

// digits is 0 for an empty string.
func digits(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

// nanoseconds reads the digits after a second's decimal point.
func nanoseconds(fraction string) int { return digits((fraction + "000000000")[:9]) }
