//go:build !unfenced

package group

const fenced = true
