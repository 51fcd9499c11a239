// Package durability holds the tests that need a database, the hooks and
// several processes together. They lie apart so that a program which imports one
// hook inherits no database driver.
package durability
