// Command provisioner backs the local cluster's StorageClasses with folders. It enforces no sizes.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	clientcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	name              = "arcus-operator.local/folder"
	wantedAnnotation  = "volume.kubernetes.io/storage-provisioner"
	createdAnnotation = "pv.kubernetes.io/provisioned-by"
	nodeAnnotation    = "volume.kubernetes.io/selected-node"
	interval          = 500 * time.Millisecond
)

type provisioner struct {
	api clientcorev1.CoreV1Interface
	dir string
}

func main() {
	dir := flag.String("dir", "", "folder for the volumes")
	flag.Parse()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		log.Fatal(err)
	}
	config.QPS = -1
	p := provisioner{clientcorev1.NewForConfigOrDie(config), *dir}
	wait.UntilWithContext(context.Background(), func(ctx context.Context) {
		if err := errors.Join(p.serveClaims(ctx), p.deleteReleased(ctx)); err != nil {
			log.Print(err)
		}
	}, interval)
}

func (p provisioner) serveClaims(ctx context.Context) error {
	claims, err := p.api.PersistentVolumeClaims("").List(ctx, metav1.ListOptions{ResourceVersion: "0"})
	for i := range claims.Items {
		switch claim := &claims.Items[i]; {
		case claim.Annotations[wantedAnnotation] != name:
		case claim.Spec.VolumeName == "":
			err = errors.Join(err, p.create(ctx, claim))
		case claim.Status.Phase == corev1.ClaimBound && claim.Spec.Resources.Requests.Storage().Cmp(*claim.Status.Capacity.Storage()) > 0:
			err = errors.Join(err, p.expand(ctx, claim))
		}
	}
	return err
}

func (p provisioner) create(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	volume := "pvc-" + string(claim.UID)
	folder := filepath.Join(p.dir, volume)
	// The kubelet applies no fsGroup to a host path.
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.Chmod(folder, 0o777)); err != nil { //nolint:gosec // See above.
		return err
	}
	_, err := p.api.PersistentVolumes().Create(ctx, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: volume, Annotations: map[string]string{createdAnnotation: name}},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:                      claim.Spec.Resources.Requests,
			AccessModes:                   claim.Spec.AccessModes,
			StorageClassName:              *claim.Spec.StorageClassName,
			PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete,
			PersistentVolumeSource:        corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: folder}},
			NodeAffinity:                  affinityTo(claim.Annotations[nodeAnnotation]),
			ClaimRef:                      &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
		},
	}, metav1.CreateOptions{})
	return err
}

// affinityTo binds a volume to the node that the scheduler chose. It chooses one only for a class that waits for a pod.
func affinityTo(node string) *corev1.VolumeNodeAffinity {
	if node == "" {
		return nil
	}
	return &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}},
	}}}}
}

func (p provisioner) expand(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	volume, err := p.api.PersistentVolumes().Get(ctx, claim.Spec.VolumeName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	volume.Spec.Capacity, claim.Status.Capacity = claim.Spec.Resources.Requests, claim.Spec.Resources.Requests
	if _, err := p.api.PersistentVolumes().Update(ctx, volume, metav1.UpdateOptions{}); err != nil {
		return err
	}
	_, err = p.api.PersistentVolumeClaims(claim.Namespace).UpdateStatus(ctx, claim, metav1.UpdateOptions{})
	return err
}

func (p provisioner) deleteReleased(ctx context.Context) error {
	volumes, err := p.api.PersistentVolumes().List(ctx, metav1.ListOptions{ResourceVersion: "0"})
	for i := range volumes.Items {
		volume := &volumes.Items[i]
		if volume.Annotations[createdAnnotation] == name && volume.Status.Phase == corev1.VolumeReleased &&
			volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete {
			err = errors.Join(err,
				os.RemoveAll(filepath.Join(p.dir, volume.Name)),
				p.api.PersistentVolumes().Delete(ctx, volume.Name, metav1.DeleteOptions{}))
		}
	}
	return err
}
