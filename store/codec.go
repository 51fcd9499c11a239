package store

import "errors"

// A codec puts values into their stored form, and takes them out.
type codec struct{}

// A slot is where a value lies: under a key, or at a position in a log.
type slot struct {
	space, key string
	seq        int64
}

func (codec) seal(_ slot, value []byte) []byte { return append([]byte{0}, value...) }

func (codec) open(_ slot, stored []byte) ([]byte, error) {
	if len(stored) == 0 || stored[0] != 0 {
		return nil, errors.New("a stored value is damaged")
	}
	return stored[1:len(stored):len(stored)], nil
}
