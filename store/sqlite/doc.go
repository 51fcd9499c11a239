// Package sqlite keeps a store in one SQLite file, with no cgo and no server.
//
// Any number of processes on one machine may share the file. It must lie on a
// local disk: for several machines, use package postgres.
package sqlite
