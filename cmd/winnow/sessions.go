package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/store"
)

// sessionsFlags are the flags that every "winnow sessions" command has.
type sessionsFlags struct {
	*storeFlags
	user string
}

func newSessionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sessions",
		Short: "List, show, export, import and delete stored conversations",
		Args:  takes(0, "one of the commands list, show, export, import, delete and expire"),
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	f := &sessionsFlags{storeFlags: addStoreFlags(cmd)}
	forUser := []*cobra.Command{f.listCommand(), f.showCommand(), f.exportCommand(), f.deleteCommand()}
	for _, sub := range forUser {
		sub.Flags().StringVar(&f.user, "user", "", "the user's `id`")
	}
	cmd.AddCommand(append(forUser, f.importCommand(), f.expireCommand())...)
	return cmd
}

func (f *sessionsFlags) scope(cmd *cobra.Command, session string) context.Context {
	return chat.WithScope(cmd.Context(), chat.Scope{User: f.user, Session: session})
}

// requireSessions returns an error unless the user has all the sessions.
func (f *sessionsFlags) requireSessions(cmd *cobra.Command, st *store.Store, ids ...string) error {
	sessions, err := st.Sessions(cmd.Context(), f.user)
	if err != nil {
		return err
	}
	for _, id := range ids {
		switch {
		case slices.ContainsFunc(sessions, func(s store.Session) bool { return s.ID == id }):
		case f.user == "":
			return fmt.Errorf("there is no session %q without a user: name its user with --user", id)
		default:
			return fmt.Errorf("user %q has no session %q", f.user, id)
		}
	}
	return nil
}

func (f *sessionsFlags) requireUser(cmd *cobra.Command, st *store.Store) error {
	users, err := st.Users(cmd.Context())
	if err == nil && !slices.Contains(users, f.user) {
		return fmt.Errorf("nothing is stored about user %q", f.user)
	}
	return err
}

func (f *sessionsFlags) deleteCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "delete [--user ID] {SESSION... | --all}",
		Short: "Delete sessions with their checkpoints, or everything about a user",
		RunE: func(cmd *cobra.Command, sessions []string) error {
			if all == (len(sessions) > 0) || all && !cmd.Flags().Changed("user") {
				return usageError(cmd, errors.New("give either sessions, or --user and --all"))
			}
			return f.use(cmd, func(st *store.Store) error {
				if all {
					return f.deleteUser(cmd, st)
				}
				return f.deleteSessions(cmd, st, sessions)
			})
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "delete everything about the user, long-term memory included")
	return cmd
}

func (f *sessionsFlags) deleteUser(cmd *cobra.Command, st *store.Store) error {
	// An unknown user is deleted too, which finishes an earlier attempt that left traces on disk.
	unknown := f.requireUser(cmd, st)
	if err := cmp.Or(st.DeleteUser(cmd.Context(), f.user), unknown); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "deleted everything about user %q\n", f.user)
	return nil
}

func (f *sessionsFlags) deleteSessions(cmd *cobra.Command, st *store.Store, sessions []string) error {
	if err := f.requireSessions(cmd, st, sessions...); err != nil {
		return err
	}
	for _, session := range sessions {
		if err := st.DeleteSession(cmd.Context(), f.user, session); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "deleted session %q\n", session)
	}
	return nil
}

func (f *sessionsFlags) expireCommand() *cobra.Command {
	var idle string
	cmd := &cobra.Command{
		Use:   "expire --older-than AGE",
		Short: "Delete every user's idle sessions, but no long-term memory",
		Args:  takes(0, "no arguments"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			age, err := parseAge(idle)
			if err != nil {
				return usageError(cmd, err)
			}
			return f.use(cmd, func(st *store.Store) error {
				n, err := st.Expire(cmd.Context(), time.Now().Add(-age))
				fmt.Fprintln(cmd.OutOrStdout(), "sessions deleted:", n)
				return err
			})
		},
	}
	cmd.Flags().StringVar(&idle, "older-than", "", "how long a session must have been idle: an `age` such as 30d or 12h")
	return cmd
}

// parseAge takes days and hours only, since "3m" could mean months and would delete nearly everything.
func parseAge(text string) (time.Duration, error) {
	for suffix, unit := range map[string]time.Duration{"d": 24 * time.Hour, "h": time.Hour} {
		number, ok := strings.CutSuffix(text, suffix)
		if n, err := strconv.ParseInt(number, 10, 64); ok && err == nil && n > 0 && n <= int64(math.MaxInt64/unit) {
			return time.Duration(n) * unit, nil
		}
	}
	return 0, fmt.Errorf("--older-than is %q, and needs a whole number of days or hours, such as 30d or 12h", text)
}
