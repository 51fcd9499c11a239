package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/winnow/winnow/contextmgr"
	"github.com/winnow/winnow/internal/replay"
	"github.com/winnow/winnow/tokens"
)

// defaultPrices apply when no model is named. They are Anthropic's, and those
// of OpenAI's newer models.
var defaultPrices = replay.Prices{CacheWrite: 1.25, CacheRead: 0.1}

// budgetFlags say how large a request may be, and what it costs.
type budgetFlags struct {
	flags           *pflag.FlagSet
	window, reserve int
	model           string
}

func (b *budgetFlags) register(flags *pflag.FlagSet) {
	b.flags = flags
	flags.IntVar(&b.window, "window", 0, "a context window of `N` tokens (default: the model's)")
	flags.IntVar(&b.reserve, "reserve", 0, "leave `N` tokens of the window for the reply (default: an eighth, at most 16384)")
	flags.StringVar(&b.model, "model", "", "take the window, tokenizer and cache prices of the model `NAME`")
}

func (b *budgetFlags) check() error {
	profile, known := contextmgr.LookupProfile(b.model)
	switch window := cmp.Or(b.window, profile.Window); {
	case b.flags.Changed("window") && b.window <= 0:
		return fmt.Errorf("--window is %d: it must be a positive number of tokens", b.window)
	case b.model != "" && !known && b.window == 0:
		return fmt.Errorf("model %q is not known: give its --window", b.model)
	case b.reserve < 0:
		return fmt.Errorf("--reserve is %d: it must not be negative", b.reserve)
	case window > 0 && b.reserve >= window:
		return fmt.Errorf("--reserve is %d: it must be less than the window of %d", b.reserve, window)
	}
	return nil
}

// resolve returns the settings for a transcript that was recorded with the
// given model, which counts only if no flag gives a window.
func (b *budgetFlags) resolve(recorded string) (contextmgr.Config, replay.Prices, error) {
	config, prices := contextmgr.Config{Window: b.window, Reserve: b.reserve, Model: b.model}, defaultPrices
	if b.reserve == 0 && b.flags.Changed("reserve") {
		config.Reserve = contextmgr.NoReserve
	}
	if b.window == 0 {
		config.Model = cmp.Or(b.model, recorded)
	}
	profile, known := contextmgr.LookupProfile(config.Model)
	if known {
		prices = replay.Prices{CacheWrite: cmp.Or(profile.CacheWrite, 1), CacheRead: cmp.Or(profile.CacheRead, 1)}
	} else if b.window == 0 {
		return config, prices, errors.New("the transcript names no model whose window is known: give --window or --model")
	}
	var err error
	config.Counter, err = tokens.ForEncoding(cmp.Or(profile.Encoding, "o200k_base"))
	return config, prices, err
}
