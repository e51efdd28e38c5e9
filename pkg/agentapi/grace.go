package agentapi

import "time"

// SecondsAfterSwitch is how much of a full grace period a leaver keeps for verifying its copies, or for purging them.
const SecondsAfterSwitch = 300

// TimeToSwitch returns how long a leaver may take to reach its switch if it is killed after so many seconds.
func TimeToSwitch(graceSeconds int64) time.Duration {
	grace := time.Duration(graceSeconds) * time.Second
	return max(grace/2, grace-SecondsAfterSwitch*time.Second)
}
