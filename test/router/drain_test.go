//go:build integration

package router

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

func TestAfterSIGTERMARouterIsUnreadyAndGoesOnForItsDelay(t *testing.T) {
	s := newScene(t, "--drain-delay=5m")
	w := startWorker(s.connect(), "before")
	s.router.Terminate()
	rig.Await(t, func(t *assert.CollectT) { assert.False(t, s.router.Ready(t)) })
	assert.False(t, s.router.Status(t).Ready)
	s.connect().store("after")
	w.awaitRounds(2)
}

func TestAfterSIGTERMARouterFinishesWhatItHasBegun(t *testing.T) {
	s := newScene(t, "--drain-delay=0s")
	slow, idle, waiting, sending := s.addTap(), s.connect(), s.connect(), s.connect()
	hits, key, unfinished := idle.store(s.KeysOf(s.All[0].Address, 1)...), slow.keys[0], set(slow.keys[1], "two halves")
	release := slow.hold(waiting, set(key, "x")+get(s.KeysOf(s.All[0].Address, 1)...)+get(key), "get "+key+"\r\n")
	half := len(unfinished) - 8
	sending.expect("ready\r\n"+unfinished[:half], "READY\r\n")

	s.router.Terminate()
	assert.Empty(t, idle.Rest())
	rig.Await(t, func(c *assert.CollectT) {
		if conn, err := traffic.Dial(t, "tcp", s.router.Address, rig.Patience); !assert.Error(c, err) {
			conn.Close()
		}
	})
	sending.send(unfinished[half:])
	release()
	assert.Equal(t, stored+hits+hit(key, "x")+end, waiting.Rest())
	assert.Equal(t, stored, sending.Rest())
	waiting.Close()
	sending.Close()
	idle.Close()
	assert.Zero(t, s.router.AwaitExit())
}
