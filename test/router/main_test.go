//go:build integration

// Package router tests the router from outside, as a process in front of plain nodes.
package router

import (
	"testing"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
