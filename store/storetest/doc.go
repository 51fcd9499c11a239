// Package storetest checks that a driver keeps the contract of [driver.Driver].
package storetest
