package resources

import (
	"cmp"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// The AppLabel of the pods that take and restore backups.
const (
	BackupApp  = "arcus-zookeeper-backup"
	RestoreApp = "arcus-zookeeper-restore"
)

const (
	backupDir          = "/backups"
	jobMemory          = 128 * mebibyte
	jobDeadlineSeconds = int64(3600)
)

// BackupCronJob takes the backups of the spec.
func (z Zookeeper) BackupCronJob() *batchv1.CronJob {
	backup := cmp.Or(z.Ensemble.Spec.Backup, &arcusv1.Backup{}).WithDefaults()
	return &batchv1.CronJob{ObjectMeta: z.Meta(), Spec: batchv1.CronJobSpec{
		Schedule:                   strings.TrimSpace(backup.Schedule),
		ConcurrencyPolicy:          batchv1.ForbidConcurrent,
		SuccessfulJobsHistoryLimit: new(int32(1)),
		JobTemplate: batchv1.JobTemplateSpec{Spec: z.job(BackupApp, backup.ClaimName,
			"backup", "--zookeeper="+z.Address().String(), "--name="+z.Instance, "--keep="+strconv.Itoa(int(backup.Keep)))},
	}}
}

// RestoreJob goes through the headless Service, because the one for clients does not exist yet.
func (z Zookeeper) RestoreJob() *batchv1.Job {
	restore := cmp.Or(z.Ensemble.Spec.Restore, &arcusv1.Restore{})
	job := &batchv1.Job{ObjectMeta: z.Meta(), Spec: z.job(RestoreApp, restore.ClaimName,
		"restore", "--zookeeper="+z.addressOf(z.Name, z.ClusterDomain).String(), "--file="+literal(restore.File))}
	job.Name += "-restore"
	return job
}

// JobLabels select the pods of BackupApp or RestoreApp.
func (z Zookeeper) JobLabels(app string) map[string]string {
	return merged(z.Labels(), map[string]string{AppLabel: app})
}

func (z Zookeeper) job(app, claimName string, args ...string) batchv1.JobSpec {
	settings := withVolumeAccess(z.Ensemble.Spec.Pod, z.assignsUIDsIn(z.Namespace))
	template := corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers: []corev1.Container{{
			Name:            args[0],
			Image:           z.Images.Agent,
			ImagePullPolicy: corev1.PullIfNotPresent,
			Command:         []string{"arcus-agent"},
			Args:            append(args, "--dir="+backupDir),
			Env:             []corev1.EnvVar{z.secretVariable(agentapi.SuperPasswordVariable, PasswordKey)},
			Resources:       withDefaults(corev1.ResourceRequirements{}, jobMemory),
			SecurityContext: containerSecurityContext(),
			VolumeMounts:    []corev1.VolumeMount{{Name: "backups", MountPath: backupDir, ReadOnly: app == RestoreApp}},
		}},
		Volumes: []corev1.Volume{{Name: "backups", VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claimName},
		}}},
		ImagePullSecrets:             z.Ensemble.Spec.Image.PullSecrets,
		NodeSelector:                 settings.NodeSelector,
		Tolerations:                  settings.Tolerations,
		ServiceAccountName:           settings.ServiceAccountName,
		SecurityContext:              podSecurityContext(settings.SecurityContext, z.assignsUIDsIn(z.Namespace)),
		AutomountServiceAccountToken: new(false),
		EnableServiceLinks:           new(false),
	}}
	template.Labels = z.JobLabels(app)
	return batchv1.JobSpec{Template: *template.DeepCopy(), BackoffLimit: new(int32(3)), ActiveDeadlineSeconds: new(jobDeadlineSeconds)}
}
