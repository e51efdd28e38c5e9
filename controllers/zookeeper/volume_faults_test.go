package zookeeper

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
)

func volumeOf(request, capacity string) *volume {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "data-zk-arcus-zk-0"}}
	claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(request)}
	if claim.Status.Phase = corev1.ClaimPending; capacity != "" {
		claim.Status.Phase, claim.Status.Capacity = corev1.ClaimBound, corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(capacity)}
	}
	return &volume{PersistentVolumeClaim: claim}
}

// passOver returns a pass over members in these roles. Only the first has a claim.
func passOver(roles ...zkadmin.Role) *pass {
	p := &pass{ensemble: &arcusv1.ArcusZookeeper{}, wanted: len(roles), fleet: &fleet.Fleet{}, volumes: map[int32]*volume{0: volumeOf("1Gi", "1Gi")}}
	p.ensemble.Spec.Storage.Size, p.build.Workload = new(resource.MustParse("1Gi")), resources.ZookeeperWorkload("zk", "shop")
	for i, role := range roles {
		pod := podWith()
		pod.Ordinal, pod.Agent = int32(i), &agentapi.Status{Member: agentapi.Member{Role: role, Config: zkadmin.Config{IDs: []int{1, 2, 3}[:len(roles)]}}}
		p.fleet.Pods = append(p.fleet.Pods, pod)
	}
	return p
}

func TestAVolumeIsGivenUpOnlyWhileAQuorumHasItsData(t *testing.T) {
	barredBy := func(words string) func(*fleet.Pod, *volume) {
		return func(pod *fleet.Pod, _ *volume) {
			pod.Object.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable, Message: words}}
		}
	}
	for name, strike := range map[string]func(*fleet.Pod, *volume){
		"on another node in 1.30": barredBy("2 node(s) had volume node affinity conflict"),
		"on another node in 1.34": barredBy("2 node(s) didn't match PersistentVolume's node affinity"),
		"lost":                    func(_ *fleet.Pod, v *volume) { v.Status.Phase = corev1.ClaimLost },
		"not mounted":             func(_ *fleet.Pod, v *volume) { v.mountFailure = "no such disk" },
		"failing":                 func(pod *fleet.Pod, _ *volume) { pod.Agent.Disk = &agentapi.DiskFault{Kind: agentapi.DiskFailing} },
	} {
		for _, test := range []struct {
			p      *pass
			advice string
		}{
			{passOver("", zkadmin.Leader, zkadmin.Follower), "delete claim data-zk-arcus-zk-0 and the pod"},
			{passOver("", zkadmin.Leader, ""), "keep claim data-zk-arcus-zk-0"},
			{passOver("", zkadmin.Follower, zkadmin.Follower), "keep claim data-zk-arcus-zk-0"},
			{passOver("", zkadmin.Leader), "keep claim data-zk-arcus-zk-0"},
			{passOver(""), "keep claim data-zk-arcus-zk-0"},
		} {
			strike(test.p.fleet.Pods[0], test.p.volumes[0])
			assert.Contains(t, test.p.fault(test.p.fleet.Pods[0]).Message, test.advice, name)
		}
	}
}

func TestAClaimThatServesIsReplacedOnlyWhileAllOthersDo(t *testing.T) {
	assert.Regexp(t, "^keep it, and scale to 3", passOver(zkadmin.Leader).wayToNewVolume(0))
	assert.Regexp(t, "^keep it, and scale to 3", passOver(zkadmin.Follower, zkadmin.Leader).wayToNewVolume(0))
	assert.Regexp(t, "^keep it until", passOver(zkadmin.Follower, zkadmin.Leader, "").wayToNewVolume(0))
	assert.Regexp(t, "^delete", passOver(zkadmin.Leader, zkadmin.Follower, zkadmin.Follower).wayToNewVolume(0))
}

func TestADamagedMemberIsPromisedACopyOnlyWhileThereIsOne(t *testing.T) {
	for p, want := range map[*pass]string{
		passOver("", zkadmin.Leader, zkadmin.Follower): "copies the data from the others", passOver(""): "unless jute.maxbuffer was lowered",
	} {
		assert.Contains(t, p.diskFault(p.fleet.Pods[0], agentapi.DiskFault{Kind: agentapi.DiskDamaged, Cause: "Unreasonable length = 9"}).Message, want)
	}
}

func TestADeletedClaimIsARiskOnlyIfTheQuorumNeedsIt(t *testing.T) {
	lone, redundant := passOver(zkadmin.Leader), passOver(zkadmin.Leader, zkadmin.Follower, zkadmin.Follower)
	assert.Nil(t, lone.doomedVolume())
	lone.volumes[0].DeletionTimestamp, redundant.volumes[0].DeletionTimestamp = &metav1.Time{}, &metav1.Time{}
	assert.Contains(t, lone.doomedVolume().Message, "take a backup")
	assert.Nil(t, redundant.doomedVolume())
}

func TestAResizeThatTheStorageRefusesCanBeTakenBack(t *testing.T) {
	p := passOver(zkadmin.Leader)
	p.ensemble.Spec.Storage.Size, p.volumes[0] = new(resource.MustParse("1Ti")), volumeOf("1Ti", "1Gi")
	p.volumes[0].Status.Conditions = []corev1.PersistentVolumeClaimCondition{{Type: corev1.PersistentVolumeClaimControllerResizeError, Message: "too large"}}
	assert.Regexp(t, `set spec.storage.size back to 1Gi, .*too large`, p.claimFault().Message)
	assert.Equal(t, "1Gi", p.grantedToAll().String())
	p.ensemble.Spec.Storage.Size = p.grantedToAll()
	assert.Nil(t, p.claimFault())

	for _, test := range [][4]string{ // The claim's request and capacity, the spec's size, and the next request.
		{"1Gi", "1Gi", "2Gi", "2Gi"}, {"1Gi", "10Gi", "1Gi", "1Gi"}, {"2Gi", "2Gi", "1Gi", "2Gi"}, {"2Gi", "1Gi", "2Gi", "2Gi"},
		{"1Ti", "1Gi", "2Gi", "2Gi"}, {"1Ti", "1Gi", "1Gi", "1025Mi"}, {"1025Mi", "1Gi", "1Gi", "1025Mi"}, {"1Ti", "", "1Gi", "1Ti"},
	} {
		raised := volumeOf(test[0], test[1])
		raised.Annotations = map[string]string{raisedAnnotation: test[0]}
		assert.Equal(t, test[3], new(raised.requestFor(resource.MustParse(test[2]))).String(), test)
	}
	assert.Equal(t, "5Gi", new(volumeOf("5Gi", "1Gi").requestFor(resource.MustParse("1Gi"))).String(), "it is being grown by hand")
}

func TestOnlyAClaimThatCanHoldNothingIsDeleted(t *testing.T) {
	size := resource.MustParse("1Gi")
	assert.True(t, volumeOf("1Ti", "").waitsForMoreThan(size))
	assert.False(t, volumeOf("1Gi", "").waitsForMoreThan(size))
	assert.False(t, volumeOf("1Ti", "1Gi").waitsForMoreThan(size))
	for _, particular := range []corev1.PersistentVolumeClaimSpec{
		{VolumeName: "kept"}, {Selector: &metav1.LabelSelector{}}, {DataSource: &corev1.TypedLocalObjectReference{}}, {DataSourceRef: &corev1.TypedObjectReference{}},
	} {
		v := volumeOf("1Ti", "")
		particular.Resources = v.Spec.Resources
		v.Spec = particular
		assert.False(t, v.waitsForMoreThan(size), particular)
	}
}
