//go:build integration

package integration

import (
	"testing"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

func TestMemcached(t *testing.T) {
	t.Parallel()
	zk := rig.StartZooKeeper(t)
	for name, run := range map[string]func(*scene){
		"registers, scales and cleans up":           registersScalesAndCleansUp,
		"rolls one node at a time":                  rollsOneAtATime,
		"heals when a mistake is reverted":          healsWhenReverted,
		"retunes live where it can":                 retunesLive,
		"writes nothing once settled":               writesNothingWhenSettled,
		"keeps its images until it is asked":        keepsItsImagesUntilAsked,
		"takes a mended agent when nothing runs":    takesMendedAgent,
		"repairs drift":                             repairsDrift,
		"changes nothing while paused":              changesNothingWhilePaused,
		"shows why it cannot proceed":               showsWhyItCannotProceed,
		"restores znodes":                           restoresZnodes,
		"refuses a second claim":                    refusesSecondClaim,
		"takes over when told":                      takesOverWhenTold,
		"evicts only dead nodes":                    evictsOnlyDeadNodes,
		"replaces only a lost pod":                  replacesOnlyLostPods,
		"heals whatever else is wrong":              healsWhateverElseIsWrong,
		"heals on no forbidden ensemble":            healsOnNoForbiddenEnsemble,
		"is not Ready while a purge is owed":        reportsPurges,
		"warns of a tight memory limit":             warnsOfATightMemoryLimit,
		"says why a node was emptied":               reportsEmptiedNodes,
		"says what hides it from its clients":       reportsAReplicatedList,
		"leaves nodes alone without ZooKeeper":      leavesNodesAloneWithoutZooKeeper,
		"gives up on an ensemble that is gone":      givesUpOnGoneEnsemble,
		"moves to another ensemble":                 movesToAnotherEnsemble,
		"adopts what was there before":              adoptsWhatWasThere,
		"leaves orphaned nodes their znodes":        leavesOrphansRegistered,
		"owns an ensemble when it names none":       ownsItsEnsemble,
		"adjusts its own ensemble":                  adjustsItsOwnEnsemble,
		"protects members without a quorum":         protectsMembersWithoutAQuorum,
		"takes back its restored objects":           takesBackItsRestoredObjects,
		"tells its own objects from others":         tellsItsOwnObjectsFromOthers,
		"restarts nothing for a foreign revision":   restartsNothingForAForeignRevision,
		"tells GitOps tools its health":             tellsGitOpsToolsItsHealth,
		"tells GitOps tools an ensemble's health":   tellsGitOpsToolsAnEnsemblesHealth,
		"stops no member whose agent is silent":     keepsSilentMembers,
		"destroys nothing on a stale read":          destroysNothingOnStaleRead,
		"keeps to its namespaces and its ensembles": keepsToItsLimits,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(newScene(t, zk))
		})
	}
}
