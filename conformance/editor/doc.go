// Package editor tests the language server in real Neovim, which it finds through VARMIGRATE_NVIM or on PATH.
package editor
