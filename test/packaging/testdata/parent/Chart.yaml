apiVersion: v2
name: shop
version: 1.0.0
dependencies:
- name: arcus-operator
  version: "*"
  condition: arcus-operator.enabled
