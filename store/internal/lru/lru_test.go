package lru_test

import (
	"testing"

	"github.com/winnow/winnow/store/driver"
	"github.com/winnow/winnow/store/internal/lru"
	"github.com/winnow/winnow/store/storetest"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func(*testing.T) driver.Driver { return lru.New(16 << 20) })
}
