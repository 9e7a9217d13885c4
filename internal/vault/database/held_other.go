//go:build !linux

package database

// heldOpen cannot be found out here, so it gives the answer that is safe.
func heldOpen(string) bool { return true }
