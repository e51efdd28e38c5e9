# What the operator does in its own namespace: elect a leader, and look up its image.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: arcus-operator-own-namespace
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
- apiGroups: [""]
  resources: [pods]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: arcus-operator-own-namespace
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: arcus-operator-own-namespace
subjects:
- kind: ServiceAccount
  name: arcus-operator
