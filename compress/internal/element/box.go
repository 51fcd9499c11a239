package element

import (
	"image"
	"strconv"
	"strings"
)

// A box is a position, given as corners, as an origin and a size, or as a centre.
type box struct {
	x, y, right, bottom, width, height int
	centre                             image.Point
	hasOrigin, hasCorner, hasCentre    bool
}

func (b box) rectangle() (r image.Rectangle, ok bool) {
	switch {
	case b.hasCorner:
		return image.Rect(b.x, b.y, b.right, b.bottom), true
	case b.hasCentre:
		return image.Rectangle{Min: b.centre, Max: b.centre}, true
	case b.hasOrigin:
		return image.Rect(b.x, b.y, b.x+b.width, b.y+b.height), true
	}
	return image.Rectangle{}, false
}

// numbers returns the first four numbers in s, whatever stands between them, and how many it found.
func numbers(s string) (found [4]int, count int) {
	const largest = 1e9 // beyond any screen, and safe to add
	for count < len(found) {
		start := strings.IndexAny(s, "-0123456789")
		if start < 0 {
			break
		}
		end := start + 1
		for end < len(s) && (s[end] >= '0' && s[end] <= '9' || s[end] == '.') {
			end++
		}
		if f, err := strconv.ParseFloat(s[start:end], 64); err == nil {
			found[count] = int(max(-largest, min(largest, f)))
			count++
		}
		s = s[end:]
	}
	return found, count
}
