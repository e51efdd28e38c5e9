package fleet

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAWarningReadsTheSameAfterEachTry(t *testing.T) {
	for want, messages := range map[string][]string{
		"exceeded quota: q": {
			`Error creating: pods "zk-1-abcde" is forbidden: exceeded quota: q`, "",
			`(combined from similar events): Error creating: pods "zk-1-fghij" is forbidden: exceeded quota: q`,
			`Error creating job: jobs.batch "zk-2" is forbidden: exceeded quota: q`,
		},
		"no such volume, status code: 400": {
			"no such volume, status code: 400, request id: 1b-2c", "Unable to attach or mount volumes: timed out", "",
			"no such volume, status code: 400, RequestID: 3d",
		},
	} {
		var events []corev1.Event
		for i, message := range messages {
			event := corev1.Event{Type: corev1.EventTypeWarning, Message: message, LastTimestamp: metav1.Unix(int64(i), 0)}
			if message == "" {
				event.Type, event.Message = corev1.EventTypeNormal, "trying again"
			}
			events = append(events, event)
			assert.Equal(t, want, steadyWarning(append([]corev1.Event{}, events...), nil), message)
		}
		assert.Empty(t, steadyWarning(events, []string{"Other"}))
	}
}
