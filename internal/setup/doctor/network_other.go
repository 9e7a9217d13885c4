//go:build !linux && !darwin && !windows

package doctor

func networkFileSystem(string) string { return "" }
