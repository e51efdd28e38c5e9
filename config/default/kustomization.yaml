namespace: arcus-system
labels:
- pairs:
    app.kubernetes.io/name: arcus-operator
resources:
- namespace.yaml
- ../crd
- ../rbac
- ../manager
