package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/winnow/winnow/store/driver"
)

// pageSize is how much a walk through the store reads at once. It trades round
// trips against memory.
const pageSize = 500

// A Session names a session that has something stored.
type Session struct {
	User, ID string
	// Kinds are the kinds of its spaces.
	Kinds []string
	// Updated is when any of them was last written.
	Updated time.Time
}

// Users returns every user who has something stored, in order.
func (s *Store) Users(ctx context.Context) ([]string, error) {
	var users []string
	for r := under(allUsers); ; {
		spaces, err := s.driver.Spaces(ctx, r, pageSize)
		if err != nil {
			return nil, err
		}
		for _, space := range spaces {
			p, err := parsePlace(space.Name)
			if err != nil {
				return nil, err
			}
			users = append(users, p.user)
		}
		if len(spaces) < pageSize {
			slices.Sort(users)
			return slices.Compact(users), nil
		}
		r.From = under(userPrefix(users[len(users)-1])).To
	}
}

// Sessions returns the user's sessions, the most recently written first.
func (s *Store) Sessions(ctx context.Context, user string) ([]Session, error) {
	sessions, err := s.sessions(ctx, sessionsPrefix(user))
	slices.SortStableFunc(sessions, func(a, b Session) int { return b.Updated.Compare(a.Updated) })
	return sessions, err
}

// DeleteSession removes all the spaces of a session: its messages and its
// checkpoints, but not what long-term memory has learned from it.
func (s *Store) DeleteSession(ctx context.Context, user, session string) error {
	return s.driver.Drop(ctx, under(sessionPrefix(user, session)), time.Time{})
}

// DeleteUser removes everything about a user, long-term memory included. On
// SQLite it then rewrites the file, so that no trace stays there: other writers
// wait for that. After an error, call it again.
func (s *Store) DeleteUser(ctx context.Context, user string) error {
	if err := s.driver.Drop(ctx, under(userPrefix(user)), time.Time{}); err != nil {
		return err
	}
	return s.purge(ctx)
}

func (s *Store) purge(ctx context.Context) error {
	if err := s.driver.Purge(ctx); err != nil {
		return fmt.Errorf("the change is made, but old content may stay on disk until it is repeated: %w", err)
	}
	return nil
}

// Expire removes the sessions in which nothing was written since cutoff, and
// returns how many there were. What was stored with no session expires record
// by record. Spaces from [Store.UserSpace], such as long-term memory, stay.
func (s *Store) Expire(ctx context.Context, cutoff time.Time) (int, error) {
	if cutoff.IsZero() {
		return 0, errors.New("the cutoff for expiry is the zero time")
	}
	sessions, err := s.sessions(ctx, allUsers)
	if err != nil {
		return 0, err
	}
	expired := 0
	for _, session := range sessions {
		if session.ID != "" && !session.Updated.Before(cutoff) {
			continue
		}
		// Passing the cutoff on spares a log that was appended to since the listing.
		if err := s.driver.Drop(ctx, under(sessionPrefix(session.User, session.ID)), cutoff); err != nil {
			return expired, err
		}
		if session.ID != "" {
			expired++
		}
	}
	return expired, nil
}

func (s *Store) sessions(ctx context.Context, prefix string) ([]Session, error) {
	var sessions []Session
	for space, err := range s.spaces(ctx, prefix) {
		if err != nil {
			return nil, err
		}
		p, err := parsePlace(space.Name)
		if err != nil {
			return nil, err
		}
		if p.lasting {
			continue
		}
		if n := len(sessions); n == 0 || sessions[n-1].User != p.user || sessions[n-1].ID != p.session {
			sessions = append(sessions, Session{User: p.user, ID: p.session})
		}
		last := &sessions[len(sessions)-1]
		last.Kinds = append(last.Kinds, p.kind)
		if space.Updated.After(last.Updated) {
			last.Updated = space.Updated
		}
	}
	return sessions, nil
}

// spaces yields the spaces under prefix, in order, and stops at an error.
func (s *Store) spaces(ctx context.Context, prefix string) iter.Seq2[driver.Space, error] {
	return func(yield func(driver.Space, error) bool) {
		for r := under(prefix); ; {
			page, err := s.driver.Spaces(ctx, r, pageSize)
			if err != nil {
				yield(driver.Space{}, err)
				return
			}
			for _, space := range page {
				if !yield(space, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
			r.From = page[pageSize-1].Name + "\x00"
		}
	}
}
