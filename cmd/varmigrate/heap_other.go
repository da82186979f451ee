//go:build !linux

package main

func isCapped() bool { return false }

func preparePages(int) {}
