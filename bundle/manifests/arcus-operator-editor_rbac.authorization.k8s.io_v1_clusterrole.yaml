apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: arcus-operator
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
  name: arcus-operator-editor
rules:
- apiGroups:
  - jam2in.com
  resources:
  - memcacheds
  - memcacheds/scale
  - zookeepers
  - zookeepers/scale
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
  - deletecollection
