package store

import (
	"fmt"
	"strings"

	"github.com/winnow/winnow/store/driver"
)

// A space's name is one of
//
//	user/USER/session/SESSION/KIND/
//	user/USER/lasting/KIND/
//
// Every field is escaped and closed by a slash, so that one user's or session's
// name is never a prefix of another's.
const allUsers = "user/"

// A name and a key must fit together in one entry of a PostgreSQL index. Every
// driver has the same limits, so that data can move between them.
const (
	maxName = 2048
	maxKey  = 512
)

var (
	escaper   = strings.NewReplacer("%", "%25", "/", "%2F")
	unescaper = strings.NewReplacer("%25", "%", "%2F", "/")
)

// A place is a space's name, taken apart.
type place struct {
	user, session, kind string
	lasting             bool
}

func userPrefix(user string) string { return allUsers + escaper.Replace(user) + "/" }

func sessionsPrefix(user string) string { return userPrefix(user) + "session/" }

func sessionPrefix(user, session string) string {
	return sessionsPrefix(user) + escaper.Replace(session) + "/"
}

func (p place) name() string {
	if p.lasting {
		return userPrefix(p.user) + "lasting/" + escaper.Replace(p.kind) + "/"
	}
	return sessionPrefix(p.user, p.session) + escaper.Replace(p.kind) + "/"
}

func parsePlace(name string) (place, error) {
	f := strings.Split(name, "/")
	for i := range f {
		f[i] = unescaper.Replace(f[i])
	}
	var p place
	switch len(f) {
	case 5:
		p = place{user: f[1], kind: f[3], lasting: true}
	case 6:
		p = place{user: f[1], session: f[3], kind: f[4]}
	}
	if p.name() != name {
		return place{}, fmt.Errorf("%q is not the name of a space", name)
	}
	return p, nil
}

// under returns the range of the names that start with prefix, which ends in a slash.
func under(prefix string) driver.Range {
	return driver.Range{From: prefix, To: prefix[:len(prefix)-1] + string('/'+rune(1))}
}

// keysUnder returns the range of the keys that start with prefix.
func keysUnder(prefix string) driver.Range {
	return driver.Range{From: prefix, To: prefix + strings.Repeat("\xff", maxKey+1)}
}

func checkName(name string) error {
	if len(name) > maxName {
		return fmt.Errorf("the user, session and kind take %d bytes together, and the limit is %d", len(name), maxName)
	}
	return nil
}

func checkKeys(keys ...string) error {
	for _, key := range keys {
		if key == "" || len(key) > maxKey {
			return fmt.Errorf("a key has %d bytes, and must have 1 to %d", len(key), maxKey)
		}
	}
	return nil
}
