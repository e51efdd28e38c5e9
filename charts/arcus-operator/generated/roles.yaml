arcus-operator:
  rules:
  - apiGroups:
    - ""
    resources:
    - configmaps
    verbs:
    - get
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - limitranges
    verbs:
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - persistentvolumeclaims
    - pods
    verbs:
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - ""
    resources:
    - pods/resize
    verbs:
    - patch
  - apiGroups:
    - ""
    resources:
    - secrets
    - services
    verbs:
    - create
    - delete
    - get
    - list
    - update
    - watch
  - apiGroups:
    - apps
    resources:
    - deployments
    - statefulsets
    verbs:
    - create
    - delete
    - get
    - list
    - update
    - watch
  - apiGroups:
    - batch
    resources:
    - cronjobs
    - jobs
    verbs:
    - create
    - delete
    - get
    - list
    - update
    - watch
  - apiGroups:
    - events.k8s.io
    resources:
    - events
    verbs:
    - create
    - patch
  - apiGroups:
    - jam2in.com
    resources:
    - memcacheds
    verbs:
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - jam2in.com
    resources:
    - memcacheds/finalizers
    - memcacheds/status
    - zookeepers/finalizers
    - zookeepers/status
    verbs:
    - update
  - apiGroups:
    - jam2in.com
    resources:
    - zookeepers
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - monitoring.coreos.com
    resources:
    - podmonitors
    - prometheusrules
    - servicemonitors
    verbs:
    - create
    - delete
    - get
    - list
    - update
    - watch
  - apiGroups:
    - networking.k8s.io
    resources:
    - networkpolicies
    verbs:
    - create
    - delete
    - get
    - list
    - update
    - watch
  - apiGroups:
    - policy
    resources:
    - poddisruptionbudgets
    verbs:
    - create
    - delete
    - get
    - list
    - update
    - watch
arcus-operator-editor:
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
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
arcus-operator-metrics-auth:
  rules:
  - apiGroups:
    - authentication.k8s.io
    resources:
    - tokenreviews
    verbs:
    - create
  - apiGroups:
    - authorization.k8s.io
    resources:
    - subjectaccessreviews
    verbs:
    - create
arcus-operator-metrics-reader:
  rules:
  - nonResourceURLs:
    - /metrics
    verbs:
    - get
arcus-operator-own-namespace:
  rules:
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    verbs:
    - get
    - create
    - update
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - create
    - patch
  - apiGroups:
    - ""
    resources:
    - pods
    verbs:
    - get
arcus-operator-viewer:
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    servicebinding.io/controller: "true"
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
