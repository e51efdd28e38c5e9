# These add to the built-in admin, edit and view roles, and to that of a Service Binding controller.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: arcus-operator-editor
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- apiGroups: [jam2in.com]
  resources: [memcacheds, memcacheds/scale, zookeepers, zookeepers/scale]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: arcus-operator-viewer
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    servicebinding.io/controller: "true"
rules:
- apiGroups: [jam2in.com]
  resources: [memcacheds, zookeepers]
  verbs: [get, list, watch]
