# What operator-sdk turns into the bundle.
resources:
- bases/arcus-operator.clusterserviceversion.yaml
- ../default
- ../samples
- ../scorecard
patches:
- patch: |-
    $patch: delete
    apiVersion: v1
    kind: Namespace
    metadata: {name: arcus-system}
# OLM grants a Role only in the namespaces that an install watches. A ClusterRole it would grant everywhere.
- target: {kind: ClusterRole, name: arcus-operator}
  options: {allowKindChange: true}
  patch: |-
    - {op: replace, path: /kind, value: Role}
- target: {kind: ClusterRoleBinding, name: arcus-operator}
  options: {allowKindChange: true}
  patch: |-
    - {op: replace, path: /kind, value: RoleBinding}
    - {op: replace, path: /roleRef/kind, value: Role}
# These become relatedImages, which mirroring tools copy.
- target: {kind: Deployment}
  patch: |-
    - op: add
      path: /spec/template/spec/containers/0/env/-
      value: {name: RELATED_IMAGE_ARCUS_MEMCACHED, value: "docker.io/jam2in/arcus-memcached:1.16.1"}
    - op: add
      path: /spec/template/spec/containers/0/env/-
      value: {name: RELATED_IMAGE_ZOOKEEPER, value: "docker.io/library/zookeeper:3.9.4"}
