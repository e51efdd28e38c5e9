apiVersion: v1
kind: Namespace
metadata:
  name: arcus-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
