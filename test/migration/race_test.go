//go:build integration && race

package migration

func init() { agentFlags = []string{"-race"} }
