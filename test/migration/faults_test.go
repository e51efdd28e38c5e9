//go:build integration

package migration

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// stage is a hand-over that is held at a point, under a client that keeps writing.
type stage struct {
	*scene
	checker *traffic.Checker
	mover   *node
	peers   []*node
}

func (s *scene) holdAt(direction agentapi.Direction, point string, marks ...string) stage {
	st := stage{scene: s, peers: s.ringOf(2), mover: s.newNode()}
	if direction == agentapi.Leave {
		s.awaitSettled(append(st.peers, st.mover.start())...)
	}
	st.checker = s.cluster.Check(1000)
	// Whatever changes between catching up and the switch is left with an old copy.
	const beforeSwitch = "after-CatchingUp"
	for _, mark := range append(marks, "hold-"+point, "hold-"+beforeSwitch) {
		st.mover.mark(mark)
	}
	if direction == agentapi.Join {
		st.mover.start()
	} else {
		st.mover.terminate()
	}
	if slices.Index(points, point) > slices.Index(points, beforeSwitch) {
		st.mover.awaitHeld(beforeSwitch)
		st.checker.AwaitWrites(300)
		st.mover.resume(beforeSwitch)
	} else if point != beforeSwitch {
		st.mover.resume(beforeSwitch)
	}
	st.mover.awaitHeld(point)
	st.checker.AwaitWrites(200)
	return st
}

var points = []string{"before-Copying", "after-Copying", "after-CatchingUp", "before-Verifying", "after-Verifying", "after-Rechecking"}

func TestNoWrongValueSurvivesADeathAtAnyStep(t *testing.T) {
	t.Parallel()
	lab := newLab(t)
	for _, direction := range []agentapi.Direction{agentapi.Join, agentapi.Leave} {
		for _, point := range points {
			for victim, strike := range strikes {
				t.Run(fmt.Sprint(direction, "/", point, "/", victim), func(t *testing.T) {
					t.Parallel()
					st := lab.newScene(t).holdAt(direction, point)
					survivors := slices.Clone(st.peers)
					if moverLives := strike(st); moverLives && direction == agentapi.Join {
						survivors = append(survivors, st.mover)
					}
					st.mover.resume(point)
					if direction == agentapi.Leave {
						st.mover.awaitEnd()
					}
					assert.NotEmpty(t, st.awaitSettled(survivors...))
					wrong, _ := st.checker.Audit()
					assert.Empty(t, wrong)

					// A plain death hands keys back to their former owners, and shows what those have kept.
					survivors[len(survivors)-1].kill()
					wrong, _ = st.checker.Audit()
					assert.Empty(t, wrong)
				})
			}
		}
	}
}

// strikes report whether the mover's agent lives on.
var strikes = map[string]func(stage) bool{
	"mover": func(st stage) bool {
		st.mover.kill()
		return false
	},
	"its server": func(st stage) bool {
		st.mover.killServer()
		return true
	},
	"a peer": func(st stage) bool {
		st.peers[0].kill()
		st.checker.AwaitWrites(100)
		st.peers[0].start()
		return true
	},
}

func TestOnlyVerificationKeepsWrongValuesOut(t *testing.T) {
	t.Parallel()
	lab := newLab(t)
	for _, direction := range []agentapi.Direction{agentapi.Join, agentapi.Leave} {
		for _, verifies := range []bool{true, false} {
			t.Run(fmt.Sprint(direction, "/", verifies), func(t *testing.T) {
				t.Parallel()
				var marks []string
				if !verifies {
					marks = []string{"skip-Verifying", "skip-Rechecking"}
				}
				st := lab.newScene(t).holdAt(direction, "before-Verifying", marks...)
				st.mover.mark("hold-after-Rechecking").resume("before-Verifying")
				st.mover.awaitHeld("after-Rechecking")
				wrong, kept := st.checker.Audit()
				assert.Equal(t, verifies, len(wrong) == 0, wrong)
				assert.Equal(t, 1.0, kept)
			})
		}
	}
}
