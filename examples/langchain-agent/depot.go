package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

const (
	days          = 30
	parcelsPerDay = 20
	lostParcel    = 311 // the eleventh of day 3
)

var clerks = []string{"Amara", "Bruno", "Chen", "Dalia", "Emil", "Farah", "Goran", "Hana"}

// depotLog is the agent's tool. Its log is made up, and the same on every run.
type depotLog struct{}

func (depotLog) Name() string { return "read_log" }

func (depotLog) Description() string {
	return "Reads the depot's log for one day. Input: the day's number."
}

func (depotLog) Call(_ context.Context, input string) (string, error) {
	day, err := strconv.Atoi(strings.Trim(input, "\" \n"))
	if err != nil || day < 1 || day > days {
		return fmt.Sprintf("Give a number from 1 to %d.", days), nil
	}
	lines := []string{fmt.Sprintf("Log of day %d", day)}
	for n := range parcelsPerDay {
		parcel := day*100 + n + 1
		lines = append(lines, fmt.Sprintf("Parcel %d arrived and was signed for by %s.", parcel, signer(parcel)))
	}
	if day == days {
		lines = append(lines, fmt.Sprintf("Parcel %d is reported lost.", lostParcel))
	}
	return strings.Join(lines, "\n"), nil
}

func signer(parcel int) string {
	return clerks[rand.New(rand.NewPCG(uint64(parcel), 0)).IntN(len(clerks))]
}
