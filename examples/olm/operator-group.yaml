apiVersion: v1
kind: Namespace
metadata:
  name: arcus-system
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata:
  name: arcus
  namespace: arcus-system
# The operator watches all namespaces, unless targetNamespaces lists some.
spec: {}
