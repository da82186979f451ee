//go:build !linux

package main

func preparePages(int) bool { return true }
