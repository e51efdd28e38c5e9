apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: arcus-operator
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    servicebinding.io/controller: "true"
  name: arcus-operator-viewer
rules:
- apiGroups:
  - jam2in.com
  resources:
  - memcacheds
  - zookeepers
  verbs:
  - get
  - list
  - watch
