// Package postgres keeps a store in PostgreSQL, so that any replica can serve any turn.
//
// Its four tables have names that start with "winnow_". They are created on
// first use, in the first schema of the connection's search_path.
package postgres
