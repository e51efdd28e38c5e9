apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: local
  annotations:
    storageclass.kubernetes.io/is-default-class: "true"
provisioner: arcus-operator.local/folder
allowVolumeExpansion: true
---
# Its volumes stay on the node of their first pod, as local disks do.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: node-bound
provisioner: arcus-operator.local/folder
allowVolumeExpansion: true
volumeBindingMode: WaitForFirstConsumer
