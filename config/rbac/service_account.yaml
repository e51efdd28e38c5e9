apiVersion: v1
kind: ServiceAccount
metadata:
  name: arcus-operator
